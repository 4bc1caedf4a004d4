import { firstLine } from "../../briefs/common/text.js";
import type { RunEvent } from "../base/ledger/records.js";
import type { RunLedger } from "../base/ledger/run-ledger.js";
import { describeChange } from "./history.js";

export interface LogEntry {
  at: number;
  text: string;
}

/** Most events are small moves between steps, which make no entry. */
const EVENTS_PER_ENTRY = 10;

/** An event in a sentence, if it is worth one. */
export function describeEvent(event: RunEvent): string | undefined {
  const change = event.type === "line" && describeChange(event);
  return (
    (event.type === "started" && (event.isResumed ? "Resumed" : "Started")) ||
    (event.type === "notice" && event.text) ||
    (event.type === "decision" && `${event.by === "user" ? "The user said" : "Decided"}: ${firstLine(event.text)}`) ||
    (change && `${event.line}, ${change.step}: ${firstLine(change.text)}`) ||
    undefined
  );
}

export function recentLog(ledger: RunLedger, count: number): LogEntry[] {
  return ledger
    .lastEvents(count * EVENTS_PER_ENTRY)
    .flatMap((event) => {
      const text = describeEvent(event);
      return text ? { at: event.at, text } : [];
    })
    .slice(-count);
}
