import { listSome } from "../../../briefs/common/text.js";
import { merge } from "../../base/git/merge.js";
import type { Repository } from "../../base/git/repository.js";
import type { DeliveryProblem, Landing } from "../../base/ledger/records.js";

/**
 * What the working files are to get on top of `base`: the landings, and nothing else. That is usually the tip. After
 * the run has delivered commits, though, its tip follows the branch, and lacks the user's uncommitted edits.
 */
export async function filesTarget(
  repo: Repository,
  base: string,
  landings: Landing[],
): Promise<string | DeliveryProblem> {
  let target = base;
  for (const { line, parent, commit } of landings) {
    if (parent === target) {
      target = commit;
      continue;
    }
    const { tree, conflicts } = await merge(repo, { base: parent, ours: target, theirs: commit });
    if (conflicts.length > 0) {
      return {
        reason: `"${line}" was built on the branch, which differs from your files in ${listSome(conflicts)}`,
        files: conflicts.map((path) => ({ path, why: "it differs from the branch's" })),
        fix: "Take the work from a branch instead: autobuild deliver branch",
      };
    }
    target = await repo.commit({ tree, parents: [target], message: "For the working files" });
  }
  return target;
}
