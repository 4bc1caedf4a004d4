import type { Settings } from "../../briefs/settings/settings.js";
import { type Intent, markUsed } from "../base/ledger/intent.js";
import type { RunState } from "../base/ledger/run-state.js";

/** Takes up what the command that drives the run has read and resolved. */
export function adoptIntent(run: RunState, { plan, record, repos, notify }: Intent, checkout: string): void {
  run.notify = notify;
  const { lines: _, ...outline } = plan ?? { ...run.record.plan, lines: [] };
  const checksOf = ({ verify, setup }: Settings): string => JSON.stringify([verify, setup]);
  const hasNewChecks = checksOf(record.settings) !== checksOf(run.settings);
  run.transaction(() => {
    run.update({ ...record, plan: outline, checkout, isIdle: false });
    for (const [name, place] of Object.entries(repos)) {
      const { checkout, settings } = place;
      // A repository that is new to the run brings its first tip along.
      run.in(name).update(run.record.repos?.[name] ? { checkout, settings } : place);
    }
    // It may have been the gate that was wrong.
    for (const [id, { state, setbacks }] of hasNewChecks ? run.lines : []) {
      if (state === "failed" && setbacks.at(-1)?.kind === "gate") run.send(id, { type: "retry" });
    }
    markUsed(run.ledger, run.record.source);
  });
}
