import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { worktreeEntryOf } from "../../../../runners/guard/worktree-entry.js";
import { shortHash } from "../../../base/state-folder.js";

const DEEPEST_CHECKOUT = 4;

/**
 * The entries under some repository's `.git/worktrees` for the checkouts in a slot. A session can rewrite a `.git`
 * file, so an entry counts only if it points back.
 */
export function worktreeEntries(folder: string, depth = 0): string[] {
  if (depth > DEEPEST_CHECKOUT || !lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const link = join(folder, ".git");
  const stats = lstatSync(link, { throwIfNoEntry: false });
  if (!stats) return readdirSync(folder).flatMap((name) => worktreeEntries(join(folder, name), depth + 1));
  const entry = stats.isFile() && worktreeEntryOf(folder);
  if (!entry) return [];
  const back = join(entry, "gitdir");
  const isItsOwn = existsSync(back) && resolve(entry, readFileSync(back, "utf8").trimEnd()) === link;
  return isItsOwn && basename(dirname(entry)) === "worktrees" ? [entry] : [];
}

/**
 * Whether a slot is another repository's. A copy of a repository inherits a ledger that lists the original's slots,
 * whereas a repository that was only moved keeps its own.
 */
export function belongsToAnother(folder: string, commonDir: string): boolean {
  const owners = worktreeEntries(folder).map((entry) => dirname(dirname(entry)));
  return owners.some((owner) => owner !== commonDir && dirname(folder).endsWith(`-${shortHash(owner)}`));
}
