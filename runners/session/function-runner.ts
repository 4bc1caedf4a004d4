import { afterAwake } from "../process/awake-timer.js";
import { oneLine } from "../process/output/shorten.js";
import type { Runner, SessionOutcome, SessionRequest } from "../runner.js";
import type { RunnerFunction } from "./define-runner.js";
import { statedLimit } from "./ending.js";
import { readResultFile } from "./result.js";
import { Spending } from "./session.js";

/** A function of this process as a runner. */
export function functionRunner(name: string, model: string | undefined, work: RunnerFunction): Runner {
  return {
    name,
    resultChannel: () => "file",
    billing: async () => ({ payer: "unknown" }),
    examine: async () => ({}),
    run: async (request) => {
      const outcome = await call(name, model, work, request);
      return { ...outcome, denied: [], usage: Spending.safeParse(outcome.result).data ?? {} };
    },
  };
}

async function call(
  name: string,
  model: string | undefined,
  work: RunnerFunction,
  { role, brief, cwd, env, resultPath, timeoutMs, signal: stop, mask = String, onEvent }: SessionRequest,
): Promise<Omit<SessionOutcome, "denied" | "usage">> {
  const timeout = new AbortController();
  const cancel = afterAwake(timeoutMs, () => timeout.abort());
  const signal = AbortSignal.any([stop, timeout.signal]);
  let isOver = false;
  // A timer that the function left behind must not write to a log that is closed.
  const log = (text: string): void => void (isOver || onEvent({ type: "text", text: mask(text) }));
  try {
    signal.throwIfAborted();
    const result = await work({ role, brief, worktree: cwd, line: env.AUTOBUILD_LINE ?? "", model, env, signal, log });
    signal.throwIfAborted();
    // A function that returns nothing may have passed the brief to a program, which wrote the result file.
    const handedIn = result === undefined ? readResultFile(resultPath, mask) : { result };
    return { ending: "finished", ...handedIn, ...statedLimit(handedIn.result) };
  } catch (error) {
    if (signal.aborted) return { ending: stop.aborted ? "aborted" : "timeout" };
    return { ending: "failed", error: `${name} threw ${oneLine(mask(String(error)), 500)}` };
  } finally {
    isOver = true;
    cancel();
  }
}
