import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type ListedGitSetting, readGitSettings } from "../../base/git/config-file.js";
import { CLOCK_LAG_MS, orElse } from "../../base/git/on-disk.js";
import type { Repository } from "../../base/git/repository.js";

/** The refs that a slot gets copies of. The user's stash and autobuild's own refs are left out. */
const COPIED_REFS = ["refs/heads", "refs/tags", "refs/remotes", "refs/notes", "refs/replace"];

export interface Refs {
  /** The text of a `packed-refs` file. */
  packed: string;
  /** Such as `refs/remotes/origin/HEAD`, each with its target. */
  symbolic: [string, string][];
}

export const usersSettings = rememberedWhileUnchanged<ListedGitSetting[]>(readGitSettings, (repo, settings) => [
  join(repo.commonDir, "config"),
  join(repo.gitDir, "config.worktree"),
  ...new Set(settings.map(({ file }) => file)),
]);

// Git replaces a ref's file by renaming, which dates its folder.
export const usersRefs = rememberedWhileUnchanged(readRefs, ({ commonDir }) => [
  ...["packed-refs", "reftable", "refs"].map((name) => join(commonDir, name)),
  ...COPIED_REFS.flatMap((name) => foldersFrom(join(commonDir, name))),
]);

async function readRefs(repo: Repository): Promise<Refs> {
  const { stdout } = await repo.git(["for-each-ref", "--format=%(objectname) %(refname) %(symref)", ...COPIED_REFS]);
  const refs: Refs = { packed: "", symbolic: [] };
  for (const [oid, name, target] of stdout.split("\n").map((row) => row.split(" "))) {
    if (name && target) refs.symbolic.push([name, target]);
    else if (name) refs.packed += `${oid} ${name}\n`;
  }
  return refs;
}

function foldersFrom(folder: string): string[] {
  const below = orElse(() => readdirSync(folder, { withFileTypes: true }), []).filter((entry) => entry.isDirectory());
  return [folder, ...below.flatMap(({ name }) => foldersFrom(join(folder, name)))];
}

/** Caches what git says until one of its source files changes, since every checkout of a slot needs it. */
function rememberedWhileUnchanged<Value>(
  read: (repo: Repository) => Promise<Value>,
  sourcesOf: (repo: Repository, value: Value) => string[],
): (repo: Repository) => Promise<Value> {
  const known = new WeakMap<Repository, { value: Value; readAt: number }>();
  return async (repo) => {
    const last = known.get(repo);
    const isOlder = (path: string): boolean =>
      orElse(() => statSync(path).ctimeMs, 0) + CLOCK_LAG_MS < (last?.readAt ?? 0);
    if (last && sourcesOf(repo, last.value).every(isOlder)) return last.value;
    const readAt = Date.now();
    const value = await read(repo);
    known.set(repo, { value, readAt });
    return value;
  };
}
