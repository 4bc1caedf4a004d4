import type { Workshop } from "../controller/workshop.js";
import { lockPathIn } from "../ledger/ledger.js";
import { withLocks } from "../ledger/lock.js";
import { shortHash } from "../worktrees/state-folder.js";

/** Only one run at a time reads or writes a checkout for delivery. */
export function withCheckout<Result>(
  shop: Workshop,
  work: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  return withLocks([lockPathIn(shop.repo, `checkout-${shortHash(shop.repo.root)}`)], work, signal);
}
