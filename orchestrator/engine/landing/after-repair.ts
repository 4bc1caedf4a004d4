import type { Attempt } from "../../../machines/line.js";
import { withFilesOf } from "../../base/git/edit-tree.js";
import { isLockfile } from "../../base/git/file-kinds.js";
import { hasMarkers, textAt } from "../../base/git/lost-change.js";
import type { RepoContext } from "../context.js";
import { mergeSources } from "./combine.js";
import { isGenerated } from "./generators.js";
import { Regeneration } from "./regeneration.js";

/**
 * Makes generated files again once a session has fitted their sources to the tip. `untouched` are the conflicts that
 * it left as they were. The result's `paths` are the files that were made.
 */
export async function regenerateAfterRepair(
  place: RepoContext,
  { baseline, earlier, conflicts }: Attempt,
  { commit, untouched }: { commit: string; untouched: string[] },
  signal: AbortSignal,
): Promise<{ tree: string; paths: string[] } | undefined> {
  const { repo, run } = place;
  if (!earlier) return undefined;
  const changed = [
    ...conflicts.map(({ path }) => path),
    ...(await repo.changedPaths(earlier.baseline, earlier.commit)),
    // The repair may have edited the sources of what other lines generated. A lockfile that is stale fails setup.
    ...(await repo.changedPaths(earlier.baseline, baseline)).filter((path) => !isLockfile(path)),
  ];
  const paths = await repo.pathsIn(commit, [...new Set(changed.filter((path) => isGenerated(run, path)))]);
  if (paths.length === 0 || (await addsMarkers(place, baseline, commit))) return undefined;

  const sides = (await addsMarkers(place, earlier.baseline, earlier.commit))
    ? { base: baseline, ours: baseline, theirs: baseline }
    : { base: earlier.baseline, ours: baseline, theirs: earlier.commit };
  const regeneration = new Regeneration(place, sides, commit, paths, signal);
  const unsettled = paths.filter((path) => untouched.includes(path));
  // Where the two sides' choices exclude each other, a session has to choose.
  const tree =
    (await regeneration.keepingBothSides()) ?? (unsettled.length === 0 ? await regeneration.from(commit) : undefined);
  if (tree) return { tree, paths };
  if (unsettled.length === 0) return undefined;
  // Those files get the plain merge of their text, so that the next session sees both sides.
  return { tree: await withFilesOf(repo, commit, (await mergeSources(place, sides)).tree, unsettled), paths: [] };
}

async function addsMarkers({ repo, run }: RepoContext, from: string, to: string): Promise<boolean> {
  for (const { path, before, after } of await repo.changes(from, to)) {
    if (isGenerated(run, path) || !hasMarkers(await textAt(repo, after?.oid))) continue;
    if (!hasMarkers(await textAt(repo, before?.oid))) return true;
  }
  return false;
}
