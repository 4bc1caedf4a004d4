import { useEffect, useRef, useState } from "preact/hooks";
import { type Failure, type Patch, patched, type Table } from "../protocol.js";
import { urlOf } from "./address.js";

const RECONNECT_MS = 1500;
const UNREACHABLE = { problem: "The server does not answer.", fix: "Start `autobuild ui`, and open its new address." };

export interface Loaded<Data> {
  data?: Data | undefined;
  failure?: Failure | undefined;
  isOffline?: boolean;
}

export async function request<Data>(path: string, body?: object): Promise<Loaded<Data>> {
  try {
    const response = await fetch(urlOf(`api/${path}`), body && { method: "POST", body: JSON.stringify(body) });
    return response.ok ? { data: await response.json() } : { failure: await response.json() };
  } catch {
    return { failure: UNREACHABLE };
  }
}

/** Asks again whenever `version` changes, and shows the last answer meanwhile. */
export function useRequest<Data>(path: string, version: unknown): Loaded<Data> {
  const [loaded, setLoaded] = useState<Loaded<Data>>({});
  const turns = useRef({ asked: 0, shown: 0 }).current;
  useEffect(() => {
    const turn = ++turns.asked;
    void request<Data>(path).then((answer) => {
      if (turn < turns.shown) return;
      turns.shown = turn;
      setLoaded(answer);
    });
  }, [path, version]);
  return loaded;
}

/** Folds a feed's messages into one value. Each connection starts from nothing. */
export function useFeed<Data, Message>(
  path: string,
  fold: (before: Data | undefined, message: Message) => Data,
): Loaded<Data> {
  const [loaded, setLoaded] = useState<Loaded<Data>>({});
  useEffect(() => {
    let source: EventSource | undefined;
    let timer: number | undefined;
    const disconnect = (): void => {
      source?.close();
      clearTimeout(timer);
    };
    const connect = (): void => {
      disconnect();
      // A browser allows six connections to a server, over all of its tabs.
      if (document.hidden) return;
      let data: Data | undefined;
      source = new EventSource(urlOf(`api/${path}`));
      source.onmessage = (event) => {
        data = fold(data, JSON.parse(event.data));
        setLoaded({ data });
      };
      source.addEventListener("failure", (event) => {
        disconnect();
        setLoaded({ failure: JSON.parse(event.data) });
      });
      source.onerror = () => {
        disconnect();
        setLoaded(({ data: last }) => ({ data: last, failure: UNREACHABLE, isOffline: true }));
        timer = window.setTimeout(connect, RECONNECT_MS);
      };
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      disconnect();
      document.removeEventListener("visibilitychange", connect);
    };
  }, [path, fold]);
  return loaded;
}

export function useTable<Whole extends Table<object, { id: string }>>(path: string): Loaded<Whole> {
  return useFeed(path, patched as (before: Whole | undefined, patch: Patch<object, { id: string }>) => Whole);
}
