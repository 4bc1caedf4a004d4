import { plural } from "../../../briefs/common/text.js";
import { snapshotCheckout } from "../../base/git/checkout.js";
import { branchName } from "../../base/git/refs.js";
import { headRef, isDelivered, targetRef } from "../../base/ledger/delivery-state.js";
import { noticeLostWork } from "../../base/lost-work.js";
import type { RepoContext } from "../../engine/context.js";
import { withCheckoutLock } from "./checkout-lock.js";
import { checkoutObstacle } from "./checkout-problems.js";

/** Makes what the user has changed since the last delivery part of the tip, so that later work builds on it. */
export function takeIn(place: RepoContext): Promise<void> {
  const { run, repo } = place;
  return withCheckoutLock(place, async () => {
    const { tip, landings, origin, delivered, pullRequest, settings } = run.record;
    const mode = settings.deliver;
    // While a delivery is held, the user's side lacks work that the tip must not lose.
    if (!isDelivered(run.record) || settings.team) return;
    const isOwnBranch = mode === "branch" || mode === "pr";
    if (isOwnBranch && !delivered[mode] && !(mode === "pr" && pullRequest?.url)) return;
    if (mode === "pr") await place.remote.fetchIfReachable([branchName(targetRef(run.record, mode))]);
    // A branch that was reset has not been changed by the user: it has lost work, which delivery brings back.
    await noticeLostWork(place);
    if (!isDelivered(run.record)) return;
    if (!isOwnBranch && (await checkoutObstacle(repo, origin))) return;

    const theirs =
      mode === "files" ? (await snapshotCheckout(repo, tip)).tree : await repo.resolve(headRef(run.record, mode));
    const changes = theirs ? await repo.changes(tip, theirs) : [];
    if (!theirs || changes.length === 0) return;
    const parents = mode === "files" ? [tip] : [tip, theirs];
    const commit = await repo.commit({ tree: await repo.treeOf(theirs), parents, message: "The user's later changes" });
    await place.tip.adopt(commit, () => {
      // Files that have yet to pass the last check still owe it.
      const { withUserEdits } = run.record;
      run.update({ withUserEdits: withUserEdits?.gates === "passed" ? undefined : withUserEdits });
      run.markDelivered({ mode, landings, commit: mode === "files" ? commit : theirs });
      run.info("took-in", `Took in your later changes to ${plural(changes.length, "file")}.`);
    });
  });
}
