import { together } from "../../../briefs/common/together.js";
import type { Sides } from "./merge.js";
import { type Change, type Entry, MODE, type Repository } from "./repository.js";
import { splitNul } from "./run-git.js";

/** A file whose contents both sides of a merge changed, differently. Only for these does git ask a merge driver. */
export interface ContestedFile {
  /** Its name in the result. */
  path: string;
  /** Its mode before the merge. */
  mode: string;
  /** Its three versions, as blobs. `base` is unset where both sides added it. */
  base: string | undefined;
  ours: string;
  theirs: string;
}

export async function contestedFiles(repo: Repository, { base, ours, theirs }: Sides): Promise<ContestedFile[]> {
  const [byUs, byThem] = await together([editsOf(repo, base, ours), editsOf(repo, base, theirs)]);
  const shared = [...byThem.values()].filter(({ path }) => byUs.has(path));
  const mayBeRenamed = shared.some(({ path, after }) => !after || !byUs.get(path)?.after);
  const [ourNames, theirNames] = mayBeRenamed
    ? await together([renames(repo, base, ours), renames(repo, base, theirs)])
    : [];
  const newNames = new Set([...(ourNames?.values() ?? []), ...(theirNames?.values() ?? [])]);
  return shared.flatMap(({ path, before }) => {
    if (newNames.has(path)) return [];
    const [ourName, theirName] = [ourNames?.get(path), theirNames?.get(path)];
    const [our, their] = [byUs.get(ourName ?? path)?.after, byThem.get(theirName ?? path)?.after];
    if (!isPlainFile(our) || !isPlainFile(their) || new Set([before?.oid, our.oid, their.oid]).size < 3) return [];
    return {
      path: ourName ?? theirName ?? path,
      mode: (before ?? our).mode,
      base: before?.oid,
      ours: our.oid,
      theirs: their.oid,
    };
  });
}

export function isPlainFile(entry: Entry | undefined): entry is Entry {
  return entry?.mode === MODE.file || entry?.mode === MODE.executable;
}

export async function editsOf(repo: Repository, from: string, to: string): Promise<Map<string, Change>> {
  return new Map((await repo.changes(from, to)).map((change) => [change.path, change]));
}

/** New names, by old ones. The limit is the one that git's merge has. */
async function renames(repo: Repository, from: string, to: string): Promise<Map<string, string>> {
  const args = ["diff-tree", "-r", "-z", "-M", "-l7000", "--diff-filter=R", "--name-status", from, to];
  const fields = splitNul((await repo.git(args)).stdout);
  const names = new Map<string, string>();
  for (let at = 0; at < fields.length; at += 3) names.set(fields[at + 1] ?? "", fields[at + 2] ?? "");
  return names;
}
