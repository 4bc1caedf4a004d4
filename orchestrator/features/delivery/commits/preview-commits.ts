import type { DeliveryMode } from "../../../../briefs/settings/settings.js";
import { mergeSources } from "../../../engine/landing/combine.js";
import { applyLandings } from "../apply-landings.js";
import type { ReadOnlyPlace } from "../destination.js";
import type { Preview } from "../preview.js";
import { UserOverlap } from "../user-overlap.js";
import { type NextCommits, nextCommits } from "./next-commits.js";
import { conflictOnBranch } from "./refusals.js";

/** Merges the pending landings without committing them. Unless they conflict, `describe` is given the resulting tree. */
export async function previewCommits(
  place: ReadOnlyPlace,
  mode: DeliveryMode,
  { start, pending }: NextCommits,
  describe: (tree: string) => Promise<Preview>,
): Promise<Preview> {
  const overlap = new UserOverlap(place, mode);
  const applied = await applyLandings(start, pending, (sides) => mergeSources(place, sides), overlap);
  if (applied.status === "applied") return describe(applied.tree);
  const held = conflictOnBranch(applied.line, applied.paths);
  return { changes: held.files.map((file) => ({ ...file, action: "conflict" })), held };
}

/** What a delivery would change on the run's own branch. */
export async function previewOwnBranch(place: ReadOnlyPlace, mode: DeliveryMode): Promise<Preview> {
  const next = await nextCommits(place, mode);
  if (next.pending.length === 0) return { changes: [] };
  return previewCommits(place, mode, next, async (tree) => ({
    changes: (await place.repo.changes(next.start, tree)).map(({ path, before, after }) => ({
      path,
      action: before ? (after ? "change" : "delete") : "add",
    })),
  }));
}
