import { withCheckoutLock } from "../checkout-lock.js";
import { followLocally } from "../commits/move-branch.js";
import type { Destination } from "../destination.js";

/**
 * The branch that a team shares. Landings are pushed to it as they are made, and others' commits reach the tip by
 * `Sharing`, so delivery has only the local branch to keep up. Checks, hooks and the pull request are those of `alone`,
 * the destination that the run would have without a team.
 */
export function teamBranchDestination(alone: Destination): Destination {
  const { usersVersion: _usersVersion, restore: _restore, ...kept } = alone;
  return {
    ...kept,
    async refresh(place, signal) {
      const { run } = place;
      if (run.record.landings > 0) await withCheckoutLock(place, () => followLocally(place, run.record.tip), signal);
    },
    deliver: async () => undefined,
    preview: async () => ({ changes: [] }),
  };
}
