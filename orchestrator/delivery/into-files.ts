import { basename } from "node:path";
import { listSome } from "../../briefs/text.js";
import type { Workshop } from "../controller/workshop.js";
import { snapshotCheckout } from "../git/checkout.js";
import type { Delivering, Held } from "../ledger/records.js";
import { deliverFiles, forgetJournal, recoverFiles } from "./files/deliver-files.js";
import type { FilesPlan } from "./files/plan.js";
import { filesTarget } from "./files-target.js";
import { checkoutObstacle, collision } from "./held.js";
import { journalOf } from "./journal-of.js";
import { filesBase, isDelivered } from "./state.js";
import { UsersShare } from "./users-share.js";

/** Merges what has landed since the last delivery into the working files. */
export async function intoFiles(shop: Workshop, markers: boolean): Promise<Held | undefined> {
  const { run, repo } = shop;
  const obstacle = await checkoutObstacle(repo, run.record.origin);
  if (obstacle) return obstacle;
  await settleInterruptedFiles(shop);
  if (isDelivered(run.record)) return undefined;

  const { tip, landings, delivered, origin } = run.record;
  const base = filesBase(run.record);
  const pending = run.ledger.landings(delivered.files?.landings ?? 0);
  const commit = await filesTarget(repo, base, pending);
  if (typeof commit !== "string") return commit;
  if (commit !== tip) await repo.pin(run.ref("files"), commit);
  const delivery = { mode: "files" as const, commit, landings };
  run.update({ delivering: delivery });
  const journal = journalOf(run, "delivery");
  const share = new UsersShare(shop, "files");
  const target = await share.keptIn(commit, pending);
  const outcome = await deliverFiles(repo, {
    base,
    target,
    drivers: origin.baseline,
    journal,
    markers,
    recordedAs: commit,
    beforeWriting: ({ snapshot, tree }: FilesPlan) =>
      share.note(pending, { base, target, before: snapshot, after: tree, head: "HEAD" }),
  });
  if (outcome.status === "held") return collision(outcome.changes);

  // A snapshot notes which files are ignored. This one tells those that were delivered from the user's own, which stay private.
  if (outcome.changes.some(({ path }) => basename(path) === ".gitignore")) await snapshotCheckout(repo, commit);
  const marked = outcome.changes.filter(({ action }) => action === "conflict").map(({ path }) => path);
  await noteDelivered(shop, delivery, outcome.tree, marked);
  forgetJournal(journal);
  return undefined;
}

/** Finishes a delivery of files that a kill cut short, or takes it back. */
export async function settleInterruptedFiles(shop: Workshop): Promise<void> {
  const { run, repo } = shop;
  const { delivering } = run.record;
  const journal = journalOf(run, "delivery");
  if ((await recoverFiles(repo, journal)) === delivering?.commit && delivering?.mode === "files")
    await noteDelivered(shop, delivering, (await snapshotCheckout(repo, delivering.commit)).tree);
  forgetJournal(journal);
}

/** Records a delivery and, in the same transaction, that files which no gate has seen need the last check. */
async function noteDelivered(
  { run, repo, all }: Workshop,
  delivery: Delivering,
  tree: string,
  marked: string[] = [],
): Promise<void> {
  const [last] = run.ledger.landings(delivery.landings - 1);
  const isGated = last !== undefined && tree === (await repo.treeOf(last.commit));
  // With the whole run undone, the files are the user's own, red or not.
  const isUndone = last?.undoes !== undefined && all.every((place) => place.run.ledger.standingLandings().length === 0);
  run.transaction(() => {
    run.markDelivered(delivery);
    run.update({ marked, withUserEdits: isGated || isUndone ? undefined : { tree } });
    if (marked.length > 0) run.info(`Conflict markers were written in ${listSome(marked)}.`);
  });
}
