import { readFileSync } from "node:fs";
import { join } from "node:path";
import { statsOf } from "../git/on-disk.js";
import { onceIgnored } from "../git/once-ignored.js";
import { isWithin } from "../git/paths.js";
import type { Repository } from "../git/repository.js";

/** Beyond this, a file is not read to compare it: the same path and size are enough. */
const LARGEST_COMPARED_BYTES = 10 * 1024 * 1024;

/**
 * A test for new files in a slot: whether one is an ignored file of the user's, at its own path, that a person or a
 * session has copied in. No snapshot holds it, even if the work has dropped its ignore rule.
 */
export function privateCopyTest(repo: Repository, worktree: string): (path: string) => boolean {
  let ignored: Set<string> | undefined;
  return (path) => {
    ignored ??= onceIgnored(repo);
    if (!isWithin(path, ignored)) return false;
    const [theirs, ours] = [statsOf(repo.root, path), statsOf(worktree, path)];
    if (!theirs?.isFile() || !ours?.isFile() || theirs.size !== ours.size || ours.size === 0) return false;
    const read = (root: string): Buffer => readFileSync(join(root, path));
    return ours.size > LARGEST_COMPARED_BYTES || read(repo.root).equals(read(worktree));
  };
}
