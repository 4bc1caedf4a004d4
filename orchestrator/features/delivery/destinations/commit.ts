import type { RepoContext } from "../../../engine/context.js";
import { checkoutObstacle, previewOf } from "../checkout-problems.js";
import { commitDeliveredFiles } from "../commits/commit-delivered-files.js";
import { committing, intactHead, localBranchSteps } from "../commits/committing.js";
import { deliverCommits } from "../commits/deliver-commits.js";
import { moveBranch } from "../commits/move-branch.js";
import { nextCommits } from "../commits/next-commits.js";
import { previewCommits } from "../commits/preview-commits.js";
import type { Destination, ReadOnlyPlace, UsersVersion } from "../destination.js";
import { type FileChange, previewFiles } from "../files/deliver-files.js";
import type { Preview } from "../preview.js";

const MODE = "commit";

/** The branch that was checked out when the run began. */
export const commitDestination: Destination = {
  ...committing,
  deliver(place, { signal }) {
    const { repo, run } = place;
    const steps = localBranchSteps(place, async (move, covered) =>
      (await commitDeliveredFiles(place, move, covered)) ? undefined : moveBranch(repo, move, repo.root),
    );
    // The checkout is looked at after the commits are made, since hooks and gates take long.
    return deliverCommits(
      place,
      MODE,
      { ...steps, afterCommits: () => checkoutObstacle(repo, run.record.origin) },
      signal,
    );
  },
  preview,
  usersVersion,
};

async function preview(place: ReadOnlyPlace): Promise<Preview> {
  const { origin, delivered } = place.run.record;
  const next = await nextCommits(place, MODE);
  if (next.pending.length === 0) return { changes: [] };
  const obstacle = await checkoutObstacle(place.repo, origin);
  if (obstacle) return { changes: [], held: obstacle };
  return previewCommits(place, MODE, next, async (target) => {
    const changes = await previewFiles(place.repo, { base: next.start, target, drivers: origin.baseline });
    return previewOf(delivered.files ? changes : changes.map(withoutMerging));
  });
}

/** Git does not move a branch under a file that has uncommitted edits, even where they would merge. */
function withoutMerging(change: FileChange): FileChange {
  return change.action === "merge"
    ? { ...change, action: "conflict", why: "you have uncommitted edits to it" }
    : change;
}

async function usersVersion(place: RepoContext): Promise<UsersVersion | undefined> {
  const head = await intactHead(place, MODE);
  return head && !(await checkoutObstacle(place.repo, place.run.record.origin)) ? head : undefined;
}
