import { branchName } from "../../base/git/refs.js";
import { headRef, targetRef } from "../../base/ledger/delivery-state.js";
import type { RepoContext } from "../../engine/context.js";
import { moveBranch } from "./commits/move-branch.js";
import { followLocally } from "./commits/push-commits.js";

/** Makes a delivered branch that has been deleted again. Only a person's `deliver` does: they may have meant it to go. */
export async function restoreBranch(place: RepoContext): Promise<void> {
  const { run, repo } = place;
  if (run.settings.deliver === "pr" && run.record.delivered.pr && !run.settings.team) return lookAtPushedBranch(place);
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
async function lookAtPushedBranch(place: RepoContext): Promise<void> {
  const { run, repo, remote } = place;
  const ref = targetRef(run.record, "pr");
  await remote.fetchIfReachable([branchName(ref)]);
  const pushed = await repo.resolve(headRef(run.record, "pr"));
  if (pushed && (await repo.resolve(ref))) await followLocally(place, pushed);
}
