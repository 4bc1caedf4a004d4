import { listSome } from "../../../briefs/common/text.js";
import { together } from "../../../briefs/common/together.js";
import { currentBranch, unfinishedOperation } from "../../base/git/checkout.js";
import { branchName } from "../../base/git/refs.js";
import type { Repository } from "../../base/git/repository.js";
import type { DeliveryProblem, Origin } from "../../base/ledger/records.js";
import type { FileChange } from "./files/file-change.js";
import type { Preview } from "./preview.js";

/** Why nothing may be delivered into the checkout just now, whatever the change. */
export async function checkoutObstacle(repo: Repository, origin: Origin): Promise<DeliveryProblem | undefined> {
  const [branch, unfinished] = await together([currentBranch(repo), unfinishedOperation(repo)]);
  const name = (ref: string | undefined): string => (ref ? branchName(ref) : "a detached HEAD");
  const began = `the run began on ${name(origin.branch)}`;
  if (unfinished)
    return {
      reason: `the checkout ${unfinished}; ${began}`,
      files: [],
      fix: "Finish or abort that, then deliver again.",
    };
  if (branch === origin.branch) return undefined;
  return {
    reason: `the checkout is on ${name(branch)}, but ${began}`,
    files: [],
    fix: "Switch back, then deliver again.",
  };
}

export function collision(changes: FileChange[]): DeliveryProblem {
  const files = changes.filter(({ action }) => action === "conflict").map(({ path, why = "" }) => ({ path, why }));
  return {
    reason: `it collides with your own changes in ${listSome(files.map(({ path }) => path))}`,
    files,
    fix: "Move or change those, then deliver again. For conflicts in text, --markers writes both sides into the file.",
  };
}

/** The preview of these changes to the checkout, which is held if one of them is a conflict. */
export function previewOf(changes: FileChange[]): Preview {
  return { changes, held: changes.some(({ action }) => action === "conflict") ? collision(changes) : undefined };
}
