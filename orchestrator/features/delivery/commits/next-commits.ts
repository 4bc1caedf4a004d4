import { advice, command } from "../../../../briefs/common/advice.js";
import { UserError } from "../../../../briefs/common/user-error.js";
import type { DeliveryMode } from "../../../../briefs/settings/settings.js";
import { DELIVERY_MODES, factsOf } from "../../../base/delivery-modes.js";
import type { Repository } from "../../../base/git/repository.js";
import { headRef } from "../../../base/ledger/delivery-state.js";
import type { Landing, Origin, RunRecord } from "../../../base/ledger/records.js";
import { landingsToReplay } from "../../../base/lost-work.js";
import type { ReadOnlyPlace } from "../destination.js";
import { isMergedBranch } from "./merged-branch.js";

/** What the next delivery is to commit, and where. */
export interface NextCommits extends Start {
  pending: Landing[];
  /** How many landings the branch has once it has those. */
  landings: number;
}

interface Start {
  /** Unset when there is no such branch. */
  head: string | undefined;
  /** The commit to build on. */
  start: string;
  /** How many landings it has already. */
  covered: number;
}

export async function nextCommits({ repo, run }: ReadOnlyPlace, mode: DeliveryMode): Promise<NextCommits> {
  const start = await startOfCommits(repo, run.record, mode);
  const { landings } = run.record;
  return { ...start, landings, pending: await landingsToReplay(repo, run.ledger, mode, start) };
}

async function startOfCommits(repo: Repository, record: RunRecord, mode: DeliveryMode): Promise<Start> {
  const { delivered, origin } = record;
  const { pushes, hasOwnBranch } = factsOf(mode);
  const head = await repo.resolve(headRef(record, mode));
  // Commits that were delivered as a branch are pushed as they are, so that the local branch and the pushed one never diverge.
  if (pushes && !head && !delivered[mode] && delivered.branch)
    return { ...(await startOfCommits(repo, record, "branch")), head };
  const last = delivered[mode]?.commit;
  const isLeftBehind = head && !last && hasOwnBranch && (await beganPast(repo, head, origin));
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
  // What was delivered in another mode may have been pushed or merged into this branch since.
  for (const other of DELIVERY_MODES.filter((each) => factsOf(each).makesCommits)) {
    const { landings = 0, commit = "" } = delivered[other] ?? {};
    const has = (earlier: string, later: string): Promise<boolean> =>
      repo.isAncestor(earlier, later, { mayBeMissing: true });
    // The other mode's commit counts only if it was built on this mode's last: otherwise it may have skipped both a
    // landing that this branch has and the undo of that landing.
    if (landings > covered && (await has(commit, start)) && (!last || (await has(last, commit)))) covered = landings;
  }
  return { head, start, covered };
}

/** Whether the run began further on than this head: on the remote's copy of the branch, or on a base that has all of it. */
async function beganPast(repo: Repository, head: string, origin: Origin): Promise<boolean> {
  return (
    (Boolean(origin.continues) && (await repo.isAncestor(head, origin.baseline))) || isMergedBranch(repo, head, origin)
  );
}
