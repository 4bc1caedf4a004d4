import type { Workshop } from "../controller/workshop.js";
import { moveBranch } from "../delivery/commits/move-branch.js";
import { followLocally } from "../delivery/commits/push-commits.js";
import { headRef, targetRef } from "../delivery/state.js";
import { branchName } from "../git/refs.js";

/** Makes a delivered branch that has been deleted again. Only a person's `deliver` does: they may have meant it to go. */
export async function restoreBranch(shop: Workshop): Promise<void> {
  const { run, repo } = shop;
  if (run.settings.deliver === "pr" && run.record.delivered.pr && !run.settings.team) return lookAtPushedBranch(shop);
  const { branch, ...others } = run.record.delivered;
  if (run.settings.deliver !== "branch" || run.settings.team || !branch) return;
  const ref = targetRef(run.record, "branch");
  if (await repo.resolve(ref)) return;
  const to = await repo.resolve(`${branch.commit}^{commit}`);
  if (to && !(await moveBranch(repo, { ref, from: undefined, to }, undefined))) return;
  // Git has collected its commits, or will not make the ref. Delivering from the start mends the one and names the other.
  run.update({ delivered: others });
}

/** Delivery then sees whether work was forced off it. The local branch may have been busy when it was pushed. */
async function lookAtPushedBranch(shop: Workshop): Promise<void> {
  const { run, repo, remote } = shop;
  const ref = targetRef(run.record, "pr");
  await remote.fetchIfReachable([branchName(ref)]);
  const pushed = await repo.resolve(headRef(run.record, "pr"));
  if (pushed && (await repo.resolve(ref))) await followLocally(shop, pushed);
}
