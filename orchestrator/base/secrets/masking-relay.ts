import type { SessionEvent } from "../../../runners/runner.js";
import type { Secrets } from "./secrets.js";

export interface Relay {
  onEvent(event: SessionEvent): void;
  /** Resolves when every event so far has been passed on. It never rejects. */
  drained(): Promise<void>;
}

/** Passes a session's events on with their secrets masked. Scanning takes a moment, and they must keep their order. */
export function maskingRelay(secrets: Secrets, passOn: (kind: SessionEvent["type"], text: string) => void): Relay {
  const scrub = secrets.streamScrubber();
  let last = Promise.resolve();
  return {
    onEvent(event): void {
      const text = "text" in event ? event.text : event.summary;
      last = last.then(async () => passOn(event.type, await scrub(text))).catch(() => {});
    },
    drained: () => last,
  };
}
