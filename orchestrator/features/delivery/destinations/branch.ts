import { ownBranchRef } from "../../../base/ledger/delivery-state.js";
import type { RepoContext } from "../../../engine/context.js";
import { committing, intactHead, localBranchSteps } from "../commits/committing.js";
import { deliverCommits } from "../commits/deliver-commits.js";
import { checkoutOf, moveBranch } from "../commits/move-branch.js";
import { previewOwnBranch } from "../commits/preview-commits.js";
import type { Destination } from "../destination.js";

const MODE = "branch";

/** A local branch of the run's own. */
export const branchDestination: Destination = {
  ...committing,
  deliver(place, { signal }) {
    const { repo } = place;
    const steps = localBranchSteps(place, async (move) => moveBranch(repo, move, await checkoutOf(repo, move.ref)));
    return deliverCommits(place, MODE, steps, signal);
  },
  preview: (place) => previewOwnBranch(place, MODE),
  usersVersion: async (place) => (place.run.record.delivered[MODE] ? intactHead(place, MODE) : undefined),
  restore,
};

/** Makes the branch again if it has been deleted. Other deliveries do not, since the user may have meant it to go. */
async function restore({ run, repo }: RepoContext): Promise<void> {
  const { branch, ...others } = run.record.delivered;
  const ref = ownBranchRef(run.record);
  if (!branch || (await repo.resolve(ref))) return;
  const to = await repo.resolve(`${branch.commit}^{commit}`);
  if (to && !(await moveBranch(repo, { ref, from: undefined, to }, undefined))) return;
  // Delivering from the start makes commits again that git has collected, or reports why git will not make the ref.
  run.update({ delivered: others });
}
