// An earlier run's branch may have been merged and kept. Its head then lacks all that the base has gained since.
import { merge } from "../../../base/git/merge.js";
import type { Repository } from "../../../base/git/repository.js";
import type { Origin } from "../../../base/ledger/records.js";
import { isDeliveredCommit } from "../../../base/trailers.js";
import { commitConfigOf } from "./commit-config.js";
import { plainCommit } from "./make-commit.js";
import { subjectFor } from "./subject.js";

/** If the base has all of a branch's work: a commit with the base's files, to which the branch can move forward. */
export async function pastMergedBranch(
  repo: Repository,
  head: string,
  { baseline, name }: Origin,
): Promise<string | undefined> {
  if (!(await isDeliveredCommit(repo, head))) return undefined;
  const fork = await repo.forkPoint([head, baseline]);
  if (fork === head) return baseline;
  // It was squashed or rebased, if merging it would change nothing.
  const merged = fork ? await merge(repo, { base: fork, ours: baseline, theirs: head }) : undefined;
  if (merged?.conflicts.length !== 0 || merged.tree !== (await repo.treeOf(baseline))) return undefined;
  const commitConfig = await commitConfigOf(repo);
  // Signing needs a slot, and there is none before a run exists.
  if (commitConfig.isSigned) return undefined;
  const message = subjectFor(`Merge ${name}`, { rules: commitConfig.style.rules });
  return plainCommit(repo, commitConfig, { tree: merged.tree, parent: baseline, merges: head, message });
}

/** Whether `head` is an earlier run's branch that the base had merged when this run began, and so nothing to build on. */
export async function isMergedBranch(repo: Repository, head: string, { baseline, name }: Origin): Promise<boolean> {
  if (head === baseline || !(await isDeliveredCommit(repo, head))) return false;
  if (head === (await repo.resolve(`${baseline}^2`))) return true;
  const isIn = (later: string): Promise<boolean> => repo.isAncestor(head, later, { mayBeMissing: true });
  return (await isIn(baseline)) && isIn(name);
}
