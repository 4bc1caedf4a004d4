import { firstLine } from "../../briefs/text.js";
import type { Workshop } from "../controller/workshop.js";
import { GitError } from "../git/run-git.js";
import type { Held } from "../ledger/records.js";
import { deliverCommits } from "./commits/deliver-commits.js";
import { noticeLostWork } from "./commits/lost-work.js";
import { followLocally, pushCommits } from "./commits/push-commits.js";
import { checkoutObstacle } from "./held.js";
import { intoFiles, settleInterruptedFiles } from "./into-files.js";
import { isDelivered } from "./state.js";
import { withCheckout } from "./with-checkout.js";

export { withCheckout };

export interface DeliverOptions {
  signal: AbortSignal;
  markers?: boolean;
}

/** Brings the user whatever has landed and is not delivered yet. The run's `held` then says why not, if not. */
export async function deliver(shop: Workshop, options: DeliverOptions): Promise<void> {
  for (const place of shop.all) await deliverIn(place, options);
  if (hasPullRequest(shop)) await (await import("../github/publish.js")).publish(shop, options.signal);
}

export function hasPullRequest({ all }: Workshop): boolean {
  return all.some(({ run }) => run.settings.deliver === "pr");
}

async function deliverIn(shop: Workshop, options: DeliverOptions): Promise<void> {
  const { run } = shop;
  await noticeLostWork(shop);
  if (shop.team && run.record.landings > 0)
    await withCheckout(shop, () => followLocally(shop, run.record.tip), options.signal);
  const attempt = async (): Promise<Held | undefined> => {
    const mode = run.settings.deliver;
    if (isDelivered(run.record)) return undefined;
    if (mode === "files") return intoFiles(shop, options.markers ?? false);
    // The run delivered files until now, and a kill may have left half of them written.
    if (run.record.delivering?.mode === "files" && !(await checkoutObstacle(shop.repo, run.record.origin)))
      await settleInterruptedFiles(shop);
    return mode === "pr" ? pushCommits(shop, options.signal) : deliverCommits(shop, mode, options.signal);
  };
  const held = isDelivered(run.record) ? undefined : await withCheckout(shop, attempt, options.signal).catch(heldByGit);
  if (!held && !run.record.held) return;
  const isNews = held && held.reason !== run.record.held?.reason;
  run.update({ held });
  if (isNews) run.tell({ type: "notice", level: "pause", text: `Delivery is held: ${held.reason}.` });
}

/** The work is safe in the tip, so git's trouble with the checkout need not stop the run. */
function heldByGit(error: unknown): Held {
  if (!(error instanceof GitError)) throw error;
  return {
    reason: `git failed: ${firstLine(error.stderr)}`,
    output: error.message,
    files: [],
    fix: "Mend that, then deliver again.",
  };
}
