import { together } from "../../../briefs/common/together.js";
import { UserError } from "../../../briefs/common/user-error.js";
import type { Settings } from "../../../briefs/settings/settings.js";
import { factsOf } from "../../base/delivery-modes.js";
import { currentBranch, scanCheckout, snapshotCheckout, unfinishedOperation } from "../../base/git/checkout.js";
import { branchName } from "../../base/git/refs.js";
import type { Repository } from "../../base/git/repository.js";
import type { Origin } from "../../base/ledger/records.js";

/** The commit that a new run starts from, and which uncommitted files it includes or leaves out. */
export async function findOrigin(
  repo: Repository,
  { deliver, base }: Pick<Settings, "deliver" | "base">,
): Promise<Origin> {
  const { hasOwnBranch, makesCommits } = factsOf(deliver);
  const start = hasOwnBranch ? (base ?? "HEAD") : "HEAD";
  const [commit, branch, unfinished] = await together([
    repo.resolve(`${start}^{commit}`),
    currentBranch(repo),
    start === "HEAD" ? unfinishedOperation(repo) : undefined,
  ]);
  if (unfinished) {
    throw new UserError({
      code: "unfinished-operation",
      problem: `The checkout ${unfinished}.`,
      fix: "Finish or abort that first; `git status` says how.",
    });
  }
  const name = start === "HEAD" && branch ? branchName(branch) : start;
  if (!makesCommits) return { commit, branch, name, ...(await includeUncommitted(repo, commit)) };

  if (!commit) throw noCommit(start, deliver);
  const { changed, untracked, staged } = await scanCheckout(repo);
  const uncommitted = [...new Set([...staged, ...changed, ...untracked])];
  return { commit, branch, name, baseline: commit, uncommitted, includesUncommitted: false, leftOut: [] };
}

async function includeUncommitted(repo: Repository, head: string | undefined): Promise<Omit<Origin, "name">> {
  const { tree, leftOut } = await snapshotCheckout(repo);
  const uncommitted = await repo.changedPaths(head ?? (await repo.emptyTree()), tree);
  const baseline =
    head && uncommitted.length === 0
      ? head
      : await repo.commit({ tree, parents: head ? [head] : [], message: "Uncommitted edits" });
  return { baseline, uncommitted, includesUncommitted: true, leftOut };
}

function noCommit(start: string, deliver: string): UserError {
  return start === "HEAD"
    ? new UserError({
        code: "no-commit",
        problem: `This branch has no commit yet, and "deliver: ${deliver}" needs one to build on.`,
        fix: "Make a first commit, or pass --deliver files.",
      })
    : new UserError({
        code: "unknown-base",
        problem: `The base "${start}" is not a commit in this repository.`,
        fix: "Name a branch, a tag or a commit that exists here; you may need to fetch it first.",
      });
}
