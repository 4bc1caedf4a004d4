import { setTimeout as delay } from "node:timers/promises";
import { backoffMs, FREE_RETRIES } from "../../../machines/brakes.js";
import type { RunState } from "../ledger/run-state.js";
import { RemoteError } from "./remote.js";

/** Waits for a remote that cannot be reached, a bounded number of times, with the reason on the board meanwhile. */
export async function retryRemote<Result>(
  run: RunState,
  work: () => Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  const note = (unreachable: string | undefined): void => {
    if (run.record.brakes.unreachable === unreachable) return;
    if (!run.record.brakes.unreachable)
      run.emit({
        type: "notice",
        code: "remote-unreachable",
        level: "pause",
        text: `${unreachable} The run waits for it.`,
      });
    run.update({ brakes: { ...run.record.brakes, unreachable } });
  };
  for (let failures = 1; ; failures++) {
    try {
      const result = await work();
      note(undefined);
      return result;
    } catch (error) {
      if (!(error instanceof RemoteError)) throw error;
      note(error.message);
      if (failures > FREE_RETRIES) throw error;
      // A wait that is called off must not hold up the other lines for good.
      await delay(backoffMs(failures), undefined, { signal }).catch((reason: unknown) => {
        note(undefined);
        throw reason;
      });
    }
  }
}
