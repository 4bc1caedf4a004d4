// What the destinations that make commits have in common.

import type { DeliveryMode } from "../../../../briefs/settings/settings.js";
import type { Repository } from "../../../base/git/repository.js";
import { headRef, isDelivered } from "../../../base/ledger/delivery-state.js";
import type { DeliveryProblem } from "../../../base/ledger/records.js";
import { noticeLostWork } from "../../../base/lost-work.js";
import type { RepoContext } from "../../../engine/context.js";
import type { Destination, UsersVersion } from "../destination.js";
import { branchInUse } from "./branch-in-use.js";
import { commitConfigOf } from "./commit-config.js";
import type { BranchSteps } from "./deliver-commits.js";
import type { Move } from "./move-branch.js";
import { beforeLanding } from "./pre-commit.js";

export const committing = {
  check: async (repo: Repository): Promise<void> => void (await commitConfigOf(repo)),
  beforeLanding,
  refresh: noticeLostWork,
} satisfies Partial<Destination>;

/** The steps for a branch in this repository. `moveIt` moves the branch, or says why it did not. */
export function localBranchSteps(
  { repo, worktrees }: RepoContext,
  moveIt: (move: Move, covered: number) => Promise<DeliveryProblem | undefined>,
): BranchSteps {
  return {
    // The move checks this again. Checking early spares the hooks for as long as a rebase lasts.
    beforeCommits: (ref) => branchInUse(repo, ref, undefined),
    async move(move, covered) {
      const problem = move.to === move.from ? undefined : await moveIt(move, covered);
      if (!problem) return { status: "moved" };
      return { status: (await repo.resolve(move.ref)) === move.from ? "held" : "overtaken", problem };
    },
    afterMove: ({ ref, to }) => worktrees.showBranch(ref, to),
  };
}

/** The branch's head, unless a reset has taken work off it: that is no change of the user's, and delivery brings it back. */
export async function intactHead(place: RepoContext, mode: DeliveryMode): Promise<UsersVersion | undefined> {
  const { repo, run } = place;
  await noticeLostWork(place);
  const head = isDelivered(run.record) ? await repo.resolve(headRef(run.record, mode)) : undefined;
  return head ? { kind: "commit", id: head } : undefined;
}
