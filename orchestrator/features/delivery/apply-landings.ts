import type { Merge, Sides } from "../../base/git/merge.js";
import type { Landing } from "../../base/ledger/records.js";
import type { UserOverlap } from "./user-overlap.js";

type Applied = { status: "applied"; tree: string } | { status: "conflict"; line: string; paths: string[] };

/**
 * Merges each landing's own change onto `start`, in order, and stops at the first conflict. With `overlap`, an undo
 * leaves what the user had changed too.
 */
export async function applyLandings(
  start: string,
  landings: Landing[],
  merge: (sides: Sides, landing: Landing) => Promise<Merge>,
  overlap?: UserOverlap,
): Promise<Applied> {
  let ours = start;
  for (const landing of landings) {
    const theirs = overlap ? await overlap.keptIn(landing.commit, [landing]) : landing.commit;
    const { tree, conflicts } = await merge({ base: landing.parent, ours, theirs }, landing);
    if (conflicts.length > 0) return { status: "conflict", line: landing.line, paths: conflicts };
    ours = tree;
  }
  return { status: "applied", tree: ours };
}
