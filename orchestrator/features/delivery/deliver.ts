import { firstLine } from "../../../briefs/common/text.js";
import { GitError } from "../../base/git/run-git.js";
import { isDelivered } from "../../base/ledger/delivery-state.js";
import type { DeliveryProblem } from "../../base/ledger/records.js";
import { noticeLostWork } from "../../base/lost-work.js";
import type { RepoContext } from "../../engine/context.js";
import { withCheckoutLock } from "./checkout-lock.js";
import { deliverCommits } from "./commits/deliver-commits.js";
import { followLocally, pushCommits } from "./commits/push-commits.js";
import { intoFiles } from "./into-files.js";

export interface DeliverOptions {
  signal: AbortSignal;
  markers?: boolean;
}

/** Brings the user whatever has landed and is not delivered yet. The run's `held` then says why not, if not. */
export async function deliver(repos: readonly RepoContext[], options: DeliverOptions): Promise<void> {
  for (const place of repos) await deliverIn(place, options);
  if (hasPullRequest(repos)) await (await import("../hosts/github/publish.js")).publish(repos, options.signal);
}

export function hasPullRequest(repos: readonly RepoContext[]): boolean {
  return repos.some(({ run }) => run.settings.deliver === "pr");
}

async function deliverIn(place: RepoContext, options: DeliverOptions): Promise<void> {
  const { run } = place;
  await noticeLostWork(place);
  if (run.settings.team && run.record.landings > 0)
    await withCheckoutLock(place, () => followLocally(place, run.record.tip), options.signal);
  const attempt = async (): Promise<DeliveryProblem | undefined> => {
    const mode = run.settings.deliver;
    if (isDelivered(run.record)) return undefined;
    if (mode === "pr") return pushCommits(place, options.signal);
    return mode === "files" ? intoFiles(place, options.markers ?? false) : deliverCommits(place, mode, options.signal);
  };
  const held = isDelivered(run.record)
    ? undefined
    : await withCheckoutLock(place, attempt, options.signal).catch(heldByGit);
  if (!held && !run.record.held) return;
  const isNews = held && held.reason !== run.record.held?.reason;
  run.update({ held });
  if (isNews)
    run.emit({ type: "notice", code: "delivery-held", level: "pause", text: `Delivery is held: ${held.reason}.` });
}

/** The work is safe in the tip, so git's trouble with the checkout need not stop the run. */
function heldByGit(error: unknown): DeliveryProblem {
  if (!(error instanceof GitError)) throw error;
  return {
    reason: `git failed: ${firstLine(error.stderr)}`,
    output: error.message,
    files: [],
    fix: "Mend that, then deliver again.",
  };
}
