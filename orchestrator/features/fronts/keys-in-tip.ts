import { modeOf } from "../../base/delivery-modes.js";
import { headRef } from "../../base/ledger/delivery-state.js";
import { lineKeysIn } from "../../base/trailers.js";
import type { RepoContext } from "../../engine/context.js";

/** The keys of the lines whose work the tip has, going by the trailers of delivered commits. */
export async function keysInTip(place: RepoContext): Promise<Set<string>> {
  const { run, repo } = place;
  // A snapshot of the checkout has the files of its commits, but is not their descendant.
  const head = modeOf(run.settings).makesCommits ? await deliveredHeadOfTip(place) : await repo.resolve("HEAD");
  return lineKeysIn(repo, [run.record.tip, ...(head ? [head] : [])]);
}

/** The head of the run's branch, if it has the tip's files. Its commits, not the tip's, are what people merge. */
export async function deliveredHeadOfTip({ run, repo }: RepoContext): Promise<string | undefined> {
  const hasDelivered = modeOf(run.settings).makesCommits && run.record.delivered[run.settings.deliver];
  const head = hasDelivered && (await repo.resolve(headRef(run.record)));
  return head && (await repo.treeOf(head)) === (await repo.treeOf(run.record.tip)) ? head : undefined;
}
