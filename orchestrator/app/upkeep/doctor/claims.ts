import { duration } from "../../../base/format.js";
import type { Ledger } from "../../../base/ledger/ledger.js";
import { STALE_CLAIM_MS } from "../../../views/line-status.js";
import { type Diagnosis, warning } from "./diagnosis.js";

/** Warns of old claims. A forgotten one blocks its slot, its paths and every line that comes after it. */
export function checkClaims(ledger: Ledger): Diagnosis[] {
  return ledger.runs().flatMap(({ id: runId, holders }) => {
    const run = ledger.of(runId);
    const claimed = run.lines().filter(({ line }) => line.state === "claimed");
    return claimed.flatMap(({ spec: { id } }) => {
      const other = holders?.[id]?.isMine ? undefined : holders?.[id];
      const age = Date.now() - ((other ?? run.eventsOf(id).at(-1))?.at ?? Date.now());
      if (age < STALE_CLAIM_MS) return [];
      const release = `autobuild release ${id} --run ${runId}`;
      const fix = other
        ? `If they are gone, free it:\n${release} --force`
        : `Give it back, with --done to hand it in:\n${release}`;
      const by = other ? ` by ${other.name}` : "";
      return warning("claims", `${id} of ${runId} has been claimed${by} for ${duration(age)}.`, fix);
    });
  });
}
