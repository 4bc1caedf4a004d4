import { shortHash } from "../../base/state-folder.js";
import { withLocks } from "../../base/storage/lock.js";
import { lockPathIn } from "../../base/storage/paths.js";
import type { RepoContext } from "../../engine/context.js";

/** Only one run at a time reads or writes a checkout for delivery. */
export function withCheckoutLock<Result>(
  place: RepoContext,
  work: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  return withLocks([lockPathIn(place.repo, `checkout-${shortHash(place.repo.root)}`)], work, signal);
}
