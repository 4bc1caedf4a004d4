import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scanCheckout } from "../../base/git/checkout.js";
import { orElse, statsOf } from "../../base/git/on-disk.js";
import { onceIgnored } from "../../base/git/once-ignored.js";
import { isWithin } from "../../base/git/paths.js";
import type { Repository } from "../../base/git/repository.js";

/** Beyond this, a file is not read to compare it: the same path and size are enough. */
const LARGEST_COMPARED_BYTES = 10 * 1024 * 1024;

/**
 * Those of a slot's new files that are ignored files of the user's, which a person or a session has copied to the same
 * path. No snapshot holds them, even if the work has dropped their ignore rule.
 */
export async function findIgnoredCopies(repo: Repository, worktree: string, paths: string[]): Promise<Set<string>> {
  const isCopy = (path: string): boolean => {
    const theirs = statsOf(repo.root, path);
    if (!theirs?.isFile() || theirs.size === 0 || theirs.size !== statsOf(worktree, path)?.size) return false;
    const read = (root: string): Buffer => readFileSync(join(root, path));
    return theirs.size > LARGEST_COMPARED_BYTES || read(repo.root).equals(read(worktree));
  };
  const copies = paths.filter((path) => orElse(() => isCopy(path), false));
  if (copies.length === 0) return new Set();
  // The scan brings the list of ignored files up to date.
  await scanCheckout(repo);
  const ignored = onceIgnored(repo);
  return new Set(copies.filter((path) => isWithin(path, ignored)));
}
