import { advice, command } from "../../../../briefs/common/advice.js";
import { UserError } from "../../../../briefs/common/user-error.js";
import type { Repository } from "../../../base/git/repository.js";
import { type CommitMode, headRef, isDelivered, targetRef } from "../../../base/ledger/delivery-state.js";
import type { DeliveryProblem, Origin, RunRecord } from "../../../base/ledger/records.js";
import { landingsToReplay } from "../../../base/lost-work.js";
import type { RepoContext } from "../../../engine/context.js";
import { checkoutObstacle } from "../checkout-problems.js";
import { branchInUse } from "./branch-in-use.js";
import { commitDeliveredFiles } from "./commit-delivered-files.js";
import { isMergedBranch } from "./merged-branch.js";
import { checkoutOf, moveBranch } from "./move-branch.js";
import { replay } from "./replay.js";

/** How often to start again because the user committed in the meantime. */
export const TRIES = 5;
const COMMIT_MODES: CommitMode[] = ["branch", "commit", "pr"];

/** One commit per landing, on the run's branch or the current one. */
export async function deliverCommits(
  place: RepoContext,
  mode: "branch" | "commit",
  signal: AbortSignal,
): Promise<DeliveryProblem | undefined> {
  const { run, repo } = place;
  const ref = targetRef(run.record, mode);
  await settleInterrupted(place, mode);
  // The move asks again. This spares the hooks for as long as a rebase lasts.
  let held = isDelivered(run.record) ? undefined : await branchInUse(repo, ref, undefined);
  if (held) return held;
  for (let round = 0; round < TRIES && !isDelivered(run.record); round++) {
    const { head, start, covered } = await startOfCommits(repo, run.record, mode);
    const { landings, origin } = run.record;
    const pending = await landingsToReplay(repo, run.ledger, mode, { start, covered });
    const commit = await replay(place, start, pending, signal);
    // Last before the move, since hooks and gates take long; and it explains any other trouble best.
    const obstacle = mode === "commit" ? await checkoutObstacle(repo, origin) : undefined;
    if (obstacle || typeof commit !== "string") return obstacle ?? (commit as DeliveryProblem);

    const delivery = { mode, commit, landings };
    run.update({ delivering: delivery });
    const move = { ref, from: head, to: commit };
    const isMoved = commit === head || (mode === "commit" && (await commitDeliveredFiles(place, move, covered)));
    held = isMoved
      ? undefined
      : await moveBranch(repo, move, mode === "commit" ? repo.root : await checkoutOf(repo, ref));
    if (!held) {
      place.pool.showBranch(ref, commit);
      return void run.markDelivered(delivery);
    }
    if ((await repo.resolve(ref)) === head) break;
  }
  return held;
}

interface Start {
  /** Unset when there is no such branch. */
  head: string | undefined;
  /** The commit to build on. */
  start: string;
  /** How many landings it has already. */
  covered: number;
}

export async function startOfCommits(repo: Repository, record: RunRecord, mode: CommitMode): Promise<Start> {
  const { delivered, origin } = record;
  const head = await repo.resolve(headRef(record, mode));
  // Commits that were delivered as a branch are pushed as they are, so that the two never part.
  if (mode === "pr" && !head && !delivered.pr && delivered.branch)
    return { ...(await startOfCommits(repo, record, "branch")), head };
  const last = delivered[mode]?.commit;
  const isLeftBehind = head && !last && mode !== "commit" && (await beganPast(repo, head, origin));
  // A branch that is new, or was deleted, goes on from its last commit.
  const start = isLeftBehind
    ? origin.commit
    : (head ?? (last && (await repo.resolve(`${last}^{commit}`))) ?? origin.commit);
  if (!start) {
    throw new UserError({
      code: "no-commit",
      problem: "The run began before this repository's first commit, so there is none to build on.",
      fix: advice`Deliver it as files, and commit those yourself: ${command("deliver", "files")}`,
    });
  }
  let covered = delivered[mode]?.landings ?? 0;
  // What was delivered another way may have been pushed or merged since.
  for (const other of COMMIT_MODES) {
    const { landings = 0, commit = "" } = delivered[other] ?? {};
    const has = (earlier: string, later: string): Promise<boolean> =>
      repo.isAncestor(earlier, later, { mayBeMissing: true });
    // Unless it was built on ours, it may have left out work that ours has, together with the undo of that.
    if (landings > covered && (await has(commit, start)) && (!last || (await has(last, commit)))) covered = landings;
  }
  return { head, start, covered };
}

/** The run began further on than this head: on the remote's copy of the branch, or on a base that has all of it. */
async function beganPast(repo: Repository, head: string, origin: Origin): Promise<boolean> {
  return (
    (Boolean(origin.continues) && (await repo.isAncestor(head, origin.baseline))) || isMergedBranch(repo, head, origin)
  );
}

/** A kill may have come between moving the branch and recording it. */
export async function settleInterrupted({ run, repo }: RepoContext, mode: CommitMode): Promise<void> {
  const { delivering } = run.record;
  if (delivering?.mode !== mode) return;
  if (await repo.isAncestor(delivering.commit, headRef(run.record, mode), { mayBeMissing: true }))
    run.markDelivered(delivering);
}
