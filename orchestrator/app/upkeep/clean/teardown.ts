import { failureExcerpt } from "../../../../briefs/common/failure-excerpt.js";
import { commandEnvironment } from "../../../../runners/process/environment.js";
import { findCopies } from "../../../base/git/ignored-files.js";
import { Secrets } from "../../../base/secrets/secrets.js";
import { runInSlot } from "../../../work/worktrees/run-in-slot.js";
import type { SlotConfig } from "../../../work/worktrees/slot-config.js";
import type { Sweep } from "./sweep.js";

const TIMEOUT_MS = 10 * 60_000;

/** Enough for a slot to save its work and run the teardown that it has on record, with no run behind it. */
export function furnishingFor({ repo, ledger, warn }: Sweep): SlotConfig {
  const { passEnv = [], copy = [] } = ledger.runs()[0]?.settings ?? {};
  const env = commandEnvironment({ env: process.env, checkout: repo.root, passEnv });
  const run: SlotConfig["run"] = async (slot, command) => {
    const { ending, output } = await runInSlot(slot, command, env, { timeoutMs: TIMEOUT_MS });
    if (ending === "passed") return undefined;
    const secrets = new Secrets([{ checkout: repo.root, copies: await findCopies(repo, copy) }]);
    return { command, output: failureExcerpt(await secrets.scrub(output)) };
  };
  return { repo, ledger, settings: { setup: [], teardown: [], keep: [] }, copies: [], run, warn };
}
