import { basename } from "node:path";
import { modeOf } from "../base/delivery-modes.js";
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
  return modeOf(record.settings).describe(branchName(targetRef(record)), record.settings.team?.remote);
}
