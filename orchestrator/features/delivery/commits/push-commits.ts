import { branchName } from "../../../base/git/refs.js";
import { headRef, isDelivered, targetRef } from "../../../base/ledger/delivery-state.js";
import type { DeliveryProblem } from "../../../base/ledger/records.js";
import { whilePinned } from "../../../base/ledger/while-pinned.js";
import { landingsToReplay } from "../../../base/lost-work.js";
import { RemoteError } from "../../../base/remote/remote.js";
import type { RepoContext } from "../../../engine/context.js";
import { settleInterrupted, startOfCommits, TRIES } from "./deliver-commits.js";
import { checkoutOf, moveBranch } from "./move-branch.js";
import { scanOutgoing } from "./outgoing.js";
import { prePush } from "./pre-push.js";
import { replay } from "./replay.js";

/** One commit per landing on the remote's branch, on top of whatever others have pushed to it. It never forces. */
export async function pushCommits(place: RepoContext, signal: AbortSignal): Promise<DeliveryProblem | undefined> {
  const { run, repo, remote } = place;
  const ref = targetRef(run.record, "pr");
  try {
    for (let round = 0; round < TRIES; round++) {
      await remote.fetch([branchName(ref)]);
      await settleInterrupted(place, "pr");
      if (isDelivered(run.record)) return undefined;
      const { head, start, covered } = await startOfCommits(repo, run.record, "pr");
      const { landings } = run.record;
      const pending = await landingsToReplay(repo, run.ledger, "pr", { start, covered });
      const commit = await replay(place, start, pending, signal);
      if (typeof commit !== "string") return commit;
      if (head && !(await repo.isAncestor(head, commit))) return wouldForce(ref);
      const update = { ref, from: head, to: commit };
      const obstacle = (await scanOutgoing(place, commit)) ?? (await prePush(place, update, signal));
      if (obstacle) return obstacle;
      const delivery = { mode: "pr" as const, commit, landings };
      run.update({ delivering: delivery });
      if (commit !== head && !(await whilePinned(place, [commit], () => remote.push([update])))) continue;
      // In a clone that fetches one branch only, git does not note the push, and the work would seem to be lost.
      const tracking = headRef(run.record, "pr");
      if ((await repo.resolve(tracking)) === head) await moveBranch(repo, { ...update, ref: tracking }, undefined);
      run.markDelivered(delivery);
      return void (await followLocally(place, commit));
    }
    return {
      reason: `${branchName(ref)} keeps moving on the remote`,
      files: [],
      fix: "Deliver again when it is quiet.",
    };
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    return { reason: error.message.replace(/\.$/, ""), files: [], fix: error.fix };
  }
}

function wouldForce(ref: string): DeliveryProblem {
  const fix = "Take the work from a branch of another name: autobuild deliver branch --branch NAME";
  return { reason: `the push would take commits off ${branchName(ref)}`, files: [], fix };
}

/** The work is safe on the remote, so a local branch that cannot follow is left as it is. */
export async function followLocally({ run, repo }: RepoContext, to: string): Promise<void> {
  const ref = targetRef(run.record, "branch");
  const from = await repo.resolve(ref);
  if (from === to) return;
  const isBehind = !from || (await repo.isAncestor(from, to));
  if (isBehind) await moveBranch(repo, { ref, from, to }, await checkoutOf(repo, ref));
}
