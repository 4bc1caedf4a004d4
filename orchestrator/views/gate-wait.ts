import type { LineState } from "../../machines/line.js";
import type { RunEvent } from "../base/ledger/records.js";

/** The lines that running gate jobs have. Unknown until the controller reports a job, which one of format 1 never does. */
export type Gating = ReadonlySet<string> | undefined;

/** `events` has the run's `started` events, since a killed controller's last report no longer holds. */
export function gatingNow(last: Extract<RunEvent, { type: "gating" }> | undefined, events: RunEvent[]): Gating {
  const startedAt = events.findLast(({ type }) => type === "started")?.at ?? 0;
  return last && last.at >= startedAt ? new Set(last.lines) : undefined;
}

/** Why a line that is in `verify` or `landing` stands still, if it does. */
export function gateWaitOf(id: string, state: LineState, gating: Gating): string | undefined {
  if (!gating || gating.has(id)) return undefined;
  if (state === "verify") return "waits for a gate";
  return state === "landing" ? "waits for its turn to land" : undefined;
}
