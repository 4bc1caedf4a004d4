import { listSome } from "../../../../briefs/common/text.js";
import { targetRef } from "../../../base/ledger/delivery-state.js";
import type { DeliveryProblem, Landing } from "../../../base/ledger/records.js";
import type { RepoContext } from "../../../engine/context.js";
import { combine } from "../../../engine/landing/combine.js";
import { UserOverlap } from "../user-overlap.js";
import { noteHookEdits, withoutHookEdits } from "./hook-edits.js";
import { makeCommit, matchesDraft } from "./make-commit.js";
import { commitKey, commitMessage } from "./message.js";
import { preCommit } from "./pre-commit.js";
import { messageRefusal, preCommitRefusal, signingFailure } from "./refusals.js";

export type Committed =
  /** The branch's new head, which is the old one if that has the change already. */
  { head: string; held?: undefined } | { held: DeliveryProblem; by: "conflict" | "pre-commit" | "other" };

/** One commit on `head` with the changes of these landings. */
export async function commitLandings(
  place: RepoContext,
  head: string,
  landings: [Landing, ...Landing[]],
  signal: AbortSignal,
): Promise<Committed> {
  const { repo, run } = place;
  const [first] = landings;
  const { line, merges, undoes } = first;
  const base = await withoutHookEdits(place, head, landings);
  const share = new UserOverlap(place, run.settings.deliver);
  let tree = base;
  for (const landing of landings) {
    const { parent, commit } = landing;
    const theirs = await share.keptIn(commit, [landing]);
    const merged = await combine(place, { base: parent, ours: tree, theirs }, signal);
    if (merged.conflicts.length > 0) return { held: conflictOnBranch(landing.line, merged.conflicts), by: "conflict" };
    await share.note([landing], { base: parent, target: commit, before: tree, after: merged.tree, head });
    tree = merged.tree;
  }
  if (merges && (await repo.isAncestor(head, merges))) return { head: merges };
  if (!merges && [await repo.treeOf(head), await repo.treeOf(base)].includes(tree)) return { head };

  const ref = targetRef(run.record, run.settings.deliver === "commit" ? "commit" : "branch");
  // As in git, a merge or a revert needs no pre-commit hook, unless that has edits to make again.
  const isJudged = (!merges && undoes === undefined) || base !== head;
  const judged = isJudged ? await preCommit(place, line, { ref, head, tree }, signal) : { tree };
  if (!("tree" in judged)) return { held: preCommitRefusal(place, line, ref, judged), by: "pre-commit" };

  const draft = { tree: judged.tree, parent: head, merges, message: await commitMessage(place, landings) };
  const made = await makeCommit(place, ref, draft, signal);
  if ("failed" in made) {
    if (made.failed === "signing") return { held: signingFailure(place, made.output), by: "other" };
    run.update({ refusedMessage: commitKey(run.ledger, first) });
    return { held: messageRefusal(place, line, made.output), by: "other" };
  }
  if (!(await matchesDraft(repo, made.commit, draft))) {
    const reason = `the commit of "${line}" came out with other files or parents than it was given`;
    return { held: { reason, files: [], fix: "See that `git fsck` passes, then deliver again." }, by: "other" };
  }
  const { refusedMessage } = run.record;
  if (refusedMessage && refusedMessage === commitKey(run.ledger, first)) run.update({ refusedMessage: undefined });
  await noteHookEdits(place, tree, draft.tree);
  return { head: made.commit };
}

export function conflictOnBranch(line: string, paths: string[]): DeliveryProblem {
  return {
    reason: `"${line}" conflicts with what is committed on the branch, in ${listSome(paths)}`,
    files: paths.map((path) => ({ path, why: "the branch has changed it too" })),
    fix: "Change the branch, then deliver again; or settle it by hand after `autobuild deliver files --markers`.",
  };
}
