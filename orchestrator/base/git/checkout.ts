import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readCheckoutConfig } from "./checkout-config.js";
import { editTree } from "./edit-tree.js";
import { isFileOrLink } from "./on-disk.js";
import { findNoLongerIgnored } from "./once-ignored.js";
import { isWithin } from "./paths.js";
import { type Change, MODE, type Repository } from "./repository.js";
import { copyIndex, type Scan, WorkingTree } from "./working-tree.js";

/** An untracked file this large is data, not source; hashing it would copy it into the repository for good. */
const LARGEST_UNTRACKED_BYTES = 100 * 1024 * 1024;

export interface CheckoutSnapshot {
  tree: string;
  /** What the tree does not hold, and why. */
  leftOut: { path: string; why: string }[];
}

/**
 * The user's checkout as it is on disk: staged, unstaged and untracked files. Their index is only read.
 * It knows nothing of what was `delivered` as files, so name that commit: its files then count as tracked.
 */
export function snapshotCheckout(repo: Repository, delivered?: string): Promise<CheckoutSnapshot> {
  return throughOwnIndex(repo, async (checkout) => {
    const { changed, untracked, nested, ignored, dirtySubmodules, noLongerIgnored } = await scanPublicFiles(
      repo,
      checkout,
      delivered,
    );
    const leftOut = [
      ...nested.map((path) => ({ path, why: "it is a repository of its own" })),
      ...dirtySubmodules.map((path) => ({ path, why: "the uncommitted edits in this submodule" })),
      ...noLongerIgnored.map((path) => ({ path, why: "it was ignored before, and `git add` has not taken it" })),
    ];
    const fits = (path: string): boolean => {
      const why = whyLeftOut(join(repo.root, path));
      if (why) leftOut.push({ path, why });
      return !why;
    };
    let tree = await checkout.writeTree([...changed, ...untracked.filter(fits)]);
    if (!delivered) return { tree, leftOut };

    const ignoredRoots = new Set(ignored);
    const hidden = (await repo.changes(delivered, tree))
      .filter(({ path, after }) => !after && isWithin(path, ignoredRoots) && isFileOrLink(repo.root, path))
      .map(({ path }) => path)
      .filter(fits);
    if (hidden.length > 0) tree = await checkout.writeTree(hidden);

    const modes = await modesThatTheDiskCannotHold(repo, await repo.changes(delivered, tree));
    return { tree: await editTree(repo, tree, modes), leftOut };
  });
}

export function scanCheckout(repo: Repository): Promise<Scan> {
  return throughOwnIndex(repo, (checkout) => scanPublicFiles(repo, checkout));
}

/** A scan in which files that have lost their ignore rule are listed apart, and not as `untracked`. */
async function scanPublicFiles(
  repo: Repository,
  checkout: WorkingTree,
  delivered?: string,
): Promise<Scan & { noLongerIgnored: string[] }> {
  const scan = await checkout.scan({ refreshes: false });
  const noLongerIgnored = await findNoLongerIgnored(repo, scan, delivered);
  const hidden = new Set(noLongerIgnored);
  return { ...scan, untracked: scan.untracked.filter((path) => !hidden.has(path)), noLongerIgnored };
}

async function throughOwnIndex<Result>(
  repo: Repository,
  work: (checkout: WorkingTree) => Promise<Result>,
): Promise<Result> {
  const checkout = new WorkingTree(repo.root, repo.gitDir, repo.scratchPath());
  copyIndex(join(repo.gitDir, "index"), checkout.index);
  try {
    return await work(checkout);
  } finally {
    rmSync(checkout.index, { force: true });
  }
}

/** Without `core.fileMode` or `core.symlinks`, a mode that differs from the delivered one is not the user's edit. */
async function modesThatTheDiskCannotHold(repo: Repository, changes: Change[]): Promise<Change[]> {
  if (!changes.some(({ before, after }) => before && after && before.mode !== after.mode)) return [];
  const { fileMode, symlinks } = await readCheckoutConfig(repo);
  return changes.flatMap(({ path, before, after }) => {
    if (!before || !after || before.mode === after.mode) return [];
    const modes = [before.mode, after.mode];
    const isReal = modes.includes(MODE.submodule) || (modes.includes(MODE.link) ? symlinks : fileMode);
    return isReal ? [] : [{ path, after: { mode: before.mode, oid: after.oid } }];
  });
}

/** Why a snapshot cannot hold an untracked file, if it cannot. */
export function whyLeftOut(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return file.includes("\uFFFD") ? "its name is not UTF-8" : undefined;
  return stats.size > LARGEST_UNTRACKED_BYTES ? "it is larger than 100 MB" : undefined;
}

/** The full name of the checked-out branch, such as `refs/heads/main`. Unset when HEAD is detached. */
export async function currentBranch(repo: Repository): Promise<string | undefined> {
  return (await repo.git(["symbolic-ref", "-q", "HEAD"], { allow: [1] })).stdout.trim() || undefined;
}

const OPERATIONS = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** What the checkout is in the middle of, as a phrase that follows "The checkout". */
export async function unfinishedOperation(repo: Repository): Promise<string | undefined> {
  const { stdout } = await repo.git(["ls-files", "--unmerged", "-z"]);
  const unmerged = [...new Set(stdout.split("\0").flatMap((record) => record.split("\t").slice(1)))];
  if (unmerged.length > 0) return `has unmerged files (${unmerged.slice(0, 5).join(", ")})`;
  const operation = Object.entries(OPERATIONS).find(([file]) => existsSync(join(repo.gitDir, file)));
  return operation && `is in the middle of a ${operation[1]}`;
}
