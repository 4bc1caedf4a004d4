import { setTimeout as delay } from "node:timers/promises";
import { isLocked } from "../storage/lock.js";
import type { RunEvent } from "./records.js";
import type { RunLedger } from "./run-ledger.js";

const POLL_MS = 100;

/** Ids rise, with gaps. */
export type StoredEvent = Exclude<RunEvent, { type: "activity" }> & { id: number };

export interface EventOptions {
  /** The id of the last event already seen, or "now" to skip the past. Default: from the first. */
  from?: number | "now" | undefined;
  /** Ends the iteration, without an error. */
  signal?: AbortSignal | undefined;
  /** Also end once no process is driving the run, and every event has been read. */
  whileLive?: boolean | undefined;
}

export function streamEvents(run: RunLedger, { from = 0, ...options }: EventOptions): AsyncGenerator<StoredEvent> {
  // A generator does nothing until it is first read, which may be well after "now".
  return eventsAfter(run, from === "now" ? run.lastEventId() : from, options);
}

async function* eventsAfter(
  run: RunLedger,
  from: number,
  { signal, whileLive }: EventOptions,
): AsyncGenerator<StoredEvent> {
  for (let seen = from; !signal?.aborted; ) {
    // Asked before reading, so that a controller's last events are not missed.
    const isOver = whileLive && !isLocked(run.lockPath);
    const page = run.eventsAfter(seen);
    for (const { id, event } of page) {
      if (signal?.aborted) return;
      seen = id;
      yield { ...event, id } as StoredEvent;
    }
    if (page.length > 0) continue;
    if (isOver) return;
    await delay(POLL_MS, undefined, { signal }).catch(() => {});
  }
}
