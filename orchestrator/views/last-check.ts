import type { GateFailure } from "../../briefs/roles/setbacks.js";
import { modeOf } from "../base/delivery-modes.js";
import { placesOf } from "../base/ledger/places.js";
import type { RunRecord } from "../base/ledger/records.js";

export type LastCheck = "passed" | "unchecked" | GateFailure | null;

/** What the gates made of the delivered files with the user's own edits: the worst of the run's repositories. */
export function lastCheckOf(record: RunRecord): LastCheck {
  const checks = placesOf(record).flatMap(([, { settings, withUserEdits }]): Exclude<LastCheck, null>[] =>
    !modeOf(settings).makesCommits && withUserEdits ? [withUserEdits.gates ?? "unchecked"] : [],
  );
  return checks.find(isRed) ?? checks.find((check) => check === "unchecked") ?? checks[0] ?? null;
}

export function isRed(check: LastCheck): check is GateFailure {
  return typeof check === "object" && check !== null;
}

/** The delivered files are red, or a stop or a kill came before the gates had seen them. */
export function lacksGreenFiles(record: RunRecord): boolean {
  const check = lastCheckOf(record);
  return (
    isRed(check) || (check === "unchecked" && placesOf(record).some(([, { settings }]) => settings.verify.length > 0))
  );
}
