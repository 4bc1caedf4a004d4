import { together } from "../../../../briefs/common/together.js";
import { snapshotCheckout } from "../../../base/git/checkout.js";
import { type CheckoutConfig, readCheckoutConfig } from "../../../base/git/checkout-config.js";
import { merge } from "../../../base/git/merge.js";
import type { Change, Repository } from "../../../base/git/repository.js";
import { findCollisions, unwatchedFiles } from "./collisions.js";
import { explainConflicts, isMovedAside } from "./conflicts.js";
import { type Fingerprint, fingerprint } from "./disk.js";
import { type FileChange, withConflicts } from "./file-change.js";
import { findLossyFilters } from "./lossy-filters.js";
import { labelMarkers } from "./markers.js";

/** The change to deliver, from `base` to `target`. Each is a commit or a tree. */
export interface FilesRequest {
  /** The last tip delivered. */
  base: string;
  target: string;
  /** The commit whose version of a merge driver runs. */
  drivers?: string;
}

export interface FilesPlan {
  changes: FileChange[];
  isHeld: boolean;
  /** The checkout now, as a tree. */
  snapshot: string;
  /** The checkout afterwards. */
  tree: string;
  /** From `snapshot` to `tree`. */
  writes: Change[];
  /** The files to be replaced or deleted, as they were before the snapshot, so that a later save is noticed. */
  seen: Map<string, Fingerprint>;
  config: CheckoutConfig;
}

/** Decides what a delivery writes, or why it is held. It only reads the checkout. */
export async function planDelivery(
  repo: Repository,
  request: FilesRequest & { markers?: boolean },
  alsoWatch: string[] = [],
): Promise<FilesPlan> {
  const { base, target, drivers, markers } = request;
  const watched = [...existingPaths(await repo.changes(base, target)), ...alsoWatch];
  const seen = new Map(watched.map((path) => [path, fingerprint(repo.root, path)]));
  const [{ tree: snapshot, leftOut }, config, unwatched] = await together([
    snapshotCheckout(repo, base),
    readCheckoutConfig(repo),
    unwatchedFiles(repo),
  ]);
  const merged = await merge(repo, { base, ours: snapshot, theirs: target, drivers });
  const conflicts = explainConflicts(merged);
  const marked = markers ? await labelMarkers(repo, merged, snapshot) : undefined;
  const tree = marked ?? merged.tree;
  const writes = (await repo.changes(snapshot, tree)).filter(({ path }) => !isMovedAside(path, merged));
  const collisions = new Map([
    ...(await findLossyFilters(repo, config, writes)),
    ...findCollisions(repo, writes, { leftOut, unwatched, ignoreCase: config.ignoreCase }),
  ]);
  const isHeld = collisions.size > 0 || (conflicts.size > 0 && !marked);

  // The merge can reach files that the work did not name, such as one that the user renamed.
  const unseen = existingPaths(writes).filter((path) => !seen.has(path));
  if (unseen.length > 0 && !isHeld) return planDelivery(repo, request, [...alsoWatch, ...unseen]);

  const edited = new Set(await repo.changedPaths(base, snapshot));
  const actions = writes.map((write) => ({ path: write.path, action: actionOf(write, edited) }));
  const changes = withConflicts(actions, new Map([...conflicts, ...collisions]));
  return { changes, isHeld, snapshot, tree, writes, seen, config };
}

function existingPaths(changes: Change[]): string[] {
  return changes.filter(({ before }) => before).map(({ path }) => path);
}

function actionOf({ path, before, after }: Change, edited: Set<string>): FileChange["action"] {
  if (!before) return "add";
  if (!after) return "delete";
  return edited.has(path) ? "merge" : "change";
}
