import { failureExcerpt } from "../../briefs/common/failure-excerpt.js";
import { commandEnvironment } from "../../runners/process/environment.js";
import { duration } from "../base/format.js";
import type { Repository } from "../base/git/repository.js";
import type { RunState } from "../base/ledger/run-state.js";
import type { Secrets } from "../base/secrets/secrets.js";
import { runInSlot } from "./worktrees/run-in-slot.js";
import type { SlotConfig } from "./worktrees/slot-config.js";

/** How a run's slots run setup, gates and hooks. */
export function commandRunner({
  repo,
  run,
  secrets,
  limits,
}: {
  repo: Repository;
  run: RunState;
  secrets: Secrets;
  limits: { wasDiskLowSince(time: number): boolean };
}): SlotConfig["run"] {
  const base = commandEnvironment({ env: process.env, checkout: repo.root, passEnv: run.settings.passEnv });
  return async (slot, command, options) => {
    const { signal, timeoutMs = run.settings.timeoutMs } = options;
    signal?.throwIfAborted();
    const startedAt = Date.now();
    const { ending, exitCode, output } = await runInSlot(slot, command, base, { ...options, timeoutMs });
    if (ending === "passed") return undefined;
    if (limits.wasDiskLowSince(startedAt)) throw new Error(`${command} failed on a full disk.`);
    const timedOutAfter = ending === "timeout" ? duration(timeoutMs) : undefined;
    const how = timedOutAfter ? `timed out after ${timedOutAfter}` : `exit code ${exitCode}`;
    return { command, output: `${failureExcerpt(await secrets.scrub(output))}\n[${how}]`.trimStart(), timedOutAfter };
  };
}
