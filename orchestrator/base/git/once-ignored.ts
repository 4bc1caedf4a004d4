import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ledgerFolder } from "../storage/paths.js";
import { isWithin } from "./paths.js";
import type { Repository } from "./repository.js";
import { joinNul, splitNul } from "./run-git.js";
import type { Scan } from "./working-tree.js";

/**
 * The lists of repositories that have no ledger yet. They stay in memory, so that a command that only reads, or is
 * refused, writes no file.
 */
const unwritten = new WeakMap<Repository, string[]>();

/** The files and folders of the user's checkout that a scan has found ignored, and that are still there and untracked. */
export function onceIgnored(repo: Repository): Set<string> {
  const path = listPath(repo);
  return new Set(existsSync(path) ? splitNul(readFileSync(path, "utf8")) : unwritten.get(repo));
}

/**
 * The untracked files that have lost their ignore rule. A line that rewrites `.gitignore` does not make the user's
 * `.env` public, so such a file stays private until they add it to git. Those that were `delivered` are not theirs.
 */
export async function findNoLongerIgnored(repo: Repository, scan: Scan, delivered?: string): Promise<string[]> {
  const known = onceIgnored(repo);
  const exposed = scan.untracked.filter((path) => isWithin(path, known));
  const ours = new Set(delivered ? await repo.pathsIn(delivered, exposed) : []);
  const theirs = exposed.filter((path) => !ours.has(path));
  // A folder that has lost its rule is replaced by its files, so that new ones there are not private.
  const now = [...scan.ignored, ...theirs];
  const hasChanged = now.length !== known.size || now.some((path) => !known.has(path));
  if (!existsSync(ledgerFolder(repo.commonDir))) unwritten.set(repo, now);
  else if (hasChanged || (now.length > 0 && !existsSync(listPath(repo)))) {
    const draft = `${listPath(repo)}.${randomUUID()}`;
    mkdirSync(dirname(draft), { recursive: true });
    writeFileSync(draft, joinNul(now));
    renameSync(draft, listPath(repo));
  }
  return theirs;
}

/** Each of the user's checkouts has its own list, which outlasts any run. */
function listPath({ gitDir }: Repository): string {
  return join(ledgerFolder(gitDir), "ignored");
}
