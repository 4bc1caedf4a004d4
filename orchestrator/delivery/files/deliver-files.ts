import type { Repository } from "../../git/repository.js";
import { carryOut, type Obstacle, resume } from "./apply.js";
import { type FileChange, withConflicts } from "./file-change.js";
import { forgetJournal, Journal, type JournalPlace, newWorkFolder } from "./journal.js";
import { type FilesPlan, type FilesRequest, planDelivery } from "./plan.js";
import { stageFiles } from "./stage.js";
import { stepsFor } from "./steps.js";

export { type FileChange, type FilesRequest, forgetJournal, type JournalPlace };

export type FilesOutcome =
  /** `tree` is the checkout's snapshot as it now stands. */
  | { status: "delivered"; changes: FileChange[]; tree: string }
  /** At least one change is a conflict, and nothing was written. */
  | { status: "held"; changes: FileChange[] };

interface FilesDelivery extends FilesRequest {
  journal: JournalPlace;
  markers?: boolean;
  /** What `recoverFiles` calls this delivery, if not `target`. */
  recordedAs?: string;
  beforeWriting?(plan: FilesPlan): Promise<void>;
}

/** What a delivery would do. It writes nothing to the checkout. */
export async function previewFiles(repo: Repository, request: FilesRequest): Promise<FileChange[]> {
  return (await planDelivery(repo, request)).changes;
}

/**
 * Merges what changed from `base` to `target` into the working files: all of it, or nothing.
 * Call `recoverFiles` first. Once `target` is recorded as delivered, call `forgetJournal`.
 */
export async function deliverFiles(repo: Repository, request: FilesDelivery): Promise<FilesOutcome> {
  if (Journal.read(request.journal)?.isUnfinished) throw new Error("An interrupted delivery must be recovered first.");
  const plan = await planDelivery(repo, request);
  if (plan.isHeld) return { status: "held", changes: plan.changes };
  await request.beforeWriting?.(plan);
  const obstacle = plan.writes.length > 0 ? await write(repo, plan, request) : undefined;
  return obstacle
    ? { status: "held", changes: withConflicts(plan.changes, new Map([[obstacle.path, obstacle.why]])) }
    : { status: "delivered", changes: plan.changes, tree: plan.tree };
}

/**
 * Finishes an interrupted delivery and returns its `target`. If the user has since changed a file that was still to
 * be written, or put one back as it was, it takes the delivery back instead, and returns nothing.
 */
export async function recoverFiles(repo: Repository, place: JournalPlace): Promise<string | undefined> {
  const journal = Journal.read(place);
  if (journal && resume(repo.root, journal)) return journal.target;
  forgetJournal(place);
  return undefined;
}

async function write(
  repo: Repository,
  plan: FilesPlan,
  { target, recordedAs = target, journal: place }: FilesDelivery,
): Promise<Obstacle | undefined> {
  let journal: Journal;
  try {
    const folder = newWorkFolder(place);
    await pinContents(repo, plan, place.ref);
    const staged = await stageFiles(repo, plan, folder);
    journal = Journal.begin(place, { target: recordedAs, folder, steps: stepsFor(repo.root, plan, staged) });
  } catch (error) {
    forgetJournal(place);
    return { path: ".", why: `the files could not be prepared: ${(error as Error).message}` };
  }
  const obstacle = carryOut(repo.root, journal);
  if (obstacle) forgetJournal(place);
  return obstacle;
}

/** Afterwards `REF^` is the checkout before the delivery, and `REF` the checkout after it. */
async function pinContents(repo: Repository, { snapshot, tree }: FilesPlan, ref: string): Promise<void> {
  const before = await repo.commit({ tree: snapshot, parents: [], message: "The checkout before delivery" });
  await repo.pin(ref, await repo.commit({ tree, parents: [before], message: "The checkout after delivery" }));
}
