import { rmSync, writeFileSync } from "node:fs";
import type { Repository } from "../../base/git/repository.js";
import { splitNul } from "../../base/git/run-git.js";
import type { Slot } from "../worktrees/slot.js";

/** One path to a row: what differs from `base` or, without one, every file. */
export async function listChanged(repo: Repository, base: string | undefined, commit: string): Promise<string> {
  const paths = base
    ? await repo.changedPaths(base, commit)
    : splitNul((await repo.git(["ls-tree", "-r", "-z", "--full-tree", "--name-only", commit])).stdout);
  // A line break would split a path over two rows.
  return paths.map((path) => `${path.includes("\n") ? JSON.stringify(path) : path}\n`).join("");
}

/** Writes the list for one gate, whatever an earlier gate did to the file, and returns that gate's variables. */
export function offerChanged(slot: Slot, base: string | undefined, list: string): Record<string, string> {
  rmSync(slot.changedListPath, { recursive: true, force: true });
  writeFileSync(slot.changedListPath, list);
  return { AUTOBUILD_CHANGED: slot.changedListPath, ...(base && { AUTOBUILD_BASE: base }) };
}
