import { withGitLimits } from "../../base/git/time-limits.js";
import type { SpareJob } from "../executor.js";
import type { PrepareSpare } from "../worktrees/stock.js";
import type { LocalContext } from "./context.js";

/** Has the pool check out and set up the slots that a job calls for, in the background. */
export function readySpares({ pool, settings }: LocalContext, job: SpareJob, signal: AbortSignal): void {
  const prepare: PrepareSpare = (slot, needsSetup, stopped) =>
    // A checkout that hangs must end with its spare, also where the run was never stopped.
    withGitLimits({ signal: stopped, settings: settings() }, async () => {
      stopped.throwIfAborted();
      await slot.checkOut(job.commit);
      stopped.throwIfAborted();
      const failure = needsSetup && (await slot.setUp(job.commit, stopped));
      if (failure) throw new Error(`Setup failed in a spare slot: ${failure.command}`);
    });
  pool.supply("gate", { setUp: job.gates, bare: 0 }, prepare, signal);
  pool.supply("agent", { setUp: job.sessionsWithSetup, bare: job.sessionsWithoutSetup }, prepare, signal);
}
