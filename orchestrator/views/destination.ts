import { basename } from "node:path";
import { branchName } from "../base/git/refs.js";
import { targetRef } from "../base/ledger/delivery-state.js";
import { placesOf } from "../base/ledger/places.js";
import type { RunRecord } from "../base/ledger/records.js";

/** Where the work goes, as a phrase. */
export function destinationOf(record: RunRecord): string {
  const places = placesOf(record);
  return places
    .map(([, place]) => `${places.length > 1 ? `${basename(place.checkout)}: ` : ""}${destinationIn(place)}`)
    .join("\n");
}

function destinationIn(record: RunRecord): string {
  const { deliver: mode, team } = record.settings;
  if (mode === "files") return "your working files, uncommitted";
  const branch = branchName(targetRef(record, mode));
  if (mode === "pr") return `a pull request from ${branch}`;
  return mode === "commit" ? `commits on ${branch}` : `the branch ${branch}${team ? `, on ${team.remote}` : ""}`;
}
