import { join } from "node:path";
import { runShell, type ShellOutcome } from "../../../runners/process/shell.js";
import { withGitWrapper } from "./git-wrapper.js";
import type { Slot } from "./slot.js";
import type { CommandOptions } from "./slot-config.js";

/** Runs a shell command with the slot's own variables on top of `base`. The outcome's output is not masked yet. */
export async function runInSlot(
  slot: Slot,
  command: string,
  base: Record<string, string>,
  { env, folder = ".", timeoutMs, signal = new AbortController().signal }: CommandOptions & { timeoutMs: number },
): Promise<ShellOutcome> {
  const outcome = await runShell({
    command,
    cwd: join(slot.path, folder),
    env: withGitWrapper({ ...base, ...(await slot.commandVariables()), ...env }, slot),
    folder: slot.newLaunchFolder(),
    timeoutMs,
    signal,
  });
  slot.forgetLaunch();
  signal.throwIfAborted();
  return outcome;
}
