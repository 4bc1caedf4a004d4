import { setTimeout as delay } from "node:timers/promises";
import { listSome } from "../../../../briefs/common/text.js";
import type { Repository } from "../../../base/git/repository.js";
import type { GitResult } from "../../../base/git/run-git.js";
import { lettingGitFinish } from "../../../base/git/time-limits.js";
import { ownBranchRef } from "../../../base/ledger/delivery-state.js";
import type { DeliveryProblem } from "../../../base/ledger/records.js";
import type { ReadOnlyPlace } from "../destination.js";
import { branchInUse } from "./branch-in-use.js";

/** How long to wait before each retry. The git of the user's editor may hold a lock for a moment. */
const LOCK_WAITS_MS = [50, 200, 500, 1_000];

export interface Move {
  ref: string;
  /** Unset when the branch does not exist yet. */
  from: string | undefined;
  to: string;
}

/** Moves a branch forward, and its checkout's files with it. Returns why it did not. */
export async function moveBranch(
  repo: Repository,
  move: Move,
  checkout: string | undefined,
): Promise<DeliveryProblem | undefined> {
  const inUse = await branchInUse(repo, move.ref, checkout);
  if (inUse) return inUse;
  const fastForward = [
    "merge",
    "-q",
    "--ff-only",
    "--no-squash",
    "--no-overwrite-ignore",
    "--no-autostash",
    "--no-verify-signatures",
  ];
  const { exitCode, stderr } = await (checkout
    ? retryWhileLocked(repo, [...fastForward, move.to], checkout)
    : compareAndSwap(repo, move));
  if (exitCode === 0) return undefined;
  const paths = [...stderr.matchAll(/^\t(.+)$/gm)].map(([, path = ""]) => path);
  return paths.length > 0
    ? {
        reason: `it collides with your uncommitted ${listSome(paths)}`,
        files: paths.map((path) => ({ path, why: "you have an uncommitted version of it" })),
        fix: "Commit or move those, then deliver again.",
      }
    : {
        reason: `git could not move ${move.ref}`,
        output: stderr.trim(),
        files: [],
        fix: "Mend that, then deliver again.",
      };
}

/** Moves the local branch forward to a pushed commit. The work is safe on the remote, so one that cannot follow stays. */
export async function followLocally({ run, repo }: ReadOnlyPlace, to: string): Promise<void> {
  const ref = ownBranchRef(run.record);
  const from = await repo.resolve(ref);
  if (from === to) return;
  const isBehind = !from || (await repo.isAncestor(from, to));
  if (isBehind) await moveBranch(repo, { ref, from, to }, await checkoutOf(repo, ref));
}

/** Where a branch is checked out, if anywhere. */
export async function checkoutOf(repo: Repository, ref: string): Promise<string | undefined> {
  const { stdout } = await repo.git(["for-each-ref", "--format=%(refname) %(worktreepath)", ref]);
  return (
    stdout
      .split("\n")
      .find((row) => row.startsWith(`${ref} `))
      ?.slice(ref.length + 1) || undefined
  );
}

/** Moves the checked-out branch and the index, for working files that are up to date already. */
export async function moveUnderFiles(repo: Repository, move: Move & { from: string }): Promise<boolean> {
  if ((await retryWhileLocked(repo, ["read-tree", "-m", "-i", move.from, move.to])).exitCode !== 0) return false;
  return (await compareAndSwap(repo, move)).exitCode === 0;
}

function compareAndSwap(repo: Repository, { ref, from, to }: Move): Promise<GitResult> {
  return retryWhileLocked(repo, ["update-ref", "-m", "autobuild: deliver", ref, to, from ?? ""]);
}

async function retryWhileLocked(repo: Repository, args: string[], cwd = repo.root): Promise<GitResult> {
  for (let round = 0; ; round++) {
    const result = await lettingGitFinish(() =>
      repo.git(args, { cwd, allow: [1, 2, 128], env: { GIT_REFLOG_ACTION: "autobuild" } }),
    );
    const wait = LOCK_WAITS_MS[round];
    if (result.exitCode === 0 || wait === undefined || !/\.lock'|[Uu]nable to write index/.test(result.stderr))
      return result;
    await delay(wait);
  }
}
