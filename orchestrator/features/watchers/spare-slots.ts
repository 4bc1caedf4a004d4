import { slotDemand } from "../../../machines/slot-demand.js";
import type { RunContext } from "../../engine/context.js";
import type { Watcher } from "../../engine/ports.js";

/** A look reads the whole plan, so the next waits this many times as long as it took. */
const REST_FACTOR = 50;

/** Tells each executor that is slow to prepare a worktree how many the plan is about to need. */
export function spareSlots({ run: home, repos, limits }: RunContext): Watcher {
  let hasChanged = true;
  let restsUntil = 0;
  home.listen(({ type }) => {
    if (type === "line") hasChanged = true;
  });
  return {
    name: "spare slots",
    isDue: () =>
      hasChanged && performance.now() >= restsUntil && repos.some(({ executor }) => executor.isSlowToPrepare),
    // It returns at once, so that readying never keeps the controller busy.
    async look(signal) {
      const startedAt = performance.now();
      hasChanged = false;
      const board = { ...home.board, conditions: limits.conditions };
      for (const { run, executor } of repos.filter((place) => place.executor.isSlowToPrepare)) {
        const { rigor, gateJobs, verify } = run.settings;
        const hasGates = verify.length > 0 || run.ordered.some((spec) => spec.verify.length > 0);
        const demand = slotDemand(board, { repo: run.ledger.repo, rigor, gateJobs: hasGates ? gateJobs : 0 });
        executor.readySpares({ commit: run.record.tip, ...demand }, signal);
      }
      restsUntil = performance.now() + REST_FACTOR * (performance.now() - startedAt);
    },
  };
}
