import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** In a slot's private git folder, this file has the path of the slot's entry under the user's `.git/worktrees`. */
export const ENTRY_FILE = "autobuild-worktree";

/** Where a worktree is registered, going by its `.git` file. Whoever works there can change the answer. */
export function worktreeEntryOf(worktree: string): string | undefined {
  try {
    const named = /^gitdir: (.+)/.exec(readFileSync(join(worktree, ".git"), "utf8"))?.[1];
    if (!named) return undefined;
    const gitDir = resolve(worktree, named);
    const file = join(gitDir, ENTRY_FILE);
    return existsSync(file) ? readFileSync(file, "utf8").trimEnd() : gitDir;
  } catch {
    return undefined;
  }
}
