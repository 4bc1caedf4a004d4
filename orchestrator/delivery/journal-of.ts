import { join } from "node:path";
import type { RunState } from "../controller/run-state.js";
import type { JournalPlace } from "./files/journal.js";

/** A run's repositories share its folder, and a journal must only ever be carried out in its own checkout. */
export function journalOf(run: RunState, kind: "delivery" | "commit-delivery"): JournalPlace {
  const { folder, repo } = run.ledger;
  return { file: join(folder, repo ? `${kind}.${repo}.json` : `${kind}.json`), ref: run.ref("delivery") };
}
