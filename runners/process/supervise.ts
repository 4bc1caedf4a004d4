import { afterAwake } from "./awake-timer.js";
import type { Launch } from "./launch.js";

export interface Bounds {
  timeoutMs: number;
  signal: AbortSignal;
}

/** Waits for `done`, the time limit or the signal. Whichever comes first, nothing of the launch is left running. */
export async function supervise<Done>(
  launch: Launch,
  done: Promise<Done>,
  { timeoutMs, signal }: Bounds,
): Promise<Done | "timeout" | "aborted"> {
  let release = (): void => {};
  const cutShort = new Promise<"timeout" | "aborted">((resolve) => {
    const abort = (): void => resolve("aborted");
    const cancelTimer = afterAwake(timeoutMs, () => resolve("timeout"));
    signal.addEventListener("abort", abort);
    if (signal.aborted) abort();
    release = (): void => {
      cancelTimer();
      signal.removeEventListener("abort", abort);
    };
  });
  try {
    return await Promise.race([done, cutShort]);
  } finally {
    release();
    await launch.end();
  }
}
