import type { RepoContext } from "../../engine/context.js";
import type { Delivery } from "../../engine/ports.js";
import { changeDelivery } from "./change-delivery.js";
import { withCheckoutLock } from "./checkout-lock.js";
import { beforeLanding } from "./commits/pre-commit.js";
import { deliver, hasPullRequest } from "./deliver.js";
import { checkWithUserEdits } from "./last-check.js";
import { restoreBranch } from "./restore-branch.js";
import { setSubject } from "./set-subject.js";
import { takeIn } from "./take-in.js";

/** Delivers each of a run's repositories in the way that its settings say. */
export function runDelivery(repos: readonly RepoContext[]): Delivery<RepoContext> {
  return {
    beforeLanding,
    takeIn,
    deliver: (signal) => deliver(repos, { signal }),
    async serve({ mode, branch, subject, markers }, signal) {
      if (mode) await changeDelivery(repos, mode, branch);
      if (subject) await setSubject(repos, subject.line, subject.text);
      for (const place of repos) await withCheckoutLock(place, () => restoreBranch(place), signal);
      await deliver(repos, { signal, markers });
    },
    async finish(signal) {
      if (repos.some(({ run }) => run.settings.team) || hasPullRequest(repos)) await deliver(repos, { signal });
    },
    async checkDelivered(signal) {
      for (const place of repos) await checkWithUserEdits(place, signal);
    },
  };
}
