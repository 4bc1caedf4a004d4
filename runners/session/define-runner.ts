import { UserError } from "../../briefs/common/user-error.js";
import type { Plan } from "../../briefs/plans/plan.js";
import type { BuildResult, Finding, Role } from "../../briefs/roles/results.js";

/** One session, as a runner of your own sees it. */
export interface RunnerSession {
  role: Role;
  /** All that the session needs to know. Where it says to write a result to a file, return it instead. */
  brief: string;
  /** The folder to work in. */
  worktree: string;
  /** The id of the line. */
  line: string;
  /** What follows the colon in `NAME:MODEL`. */
  model: string | undefined;
  /** The environment for any program that it starts. */
  env: Record<string, string>;
  /** Aborted by a stop or a timeout. The run waits for the function to return, since it cannot be killed. */
  signal: AbortSignal;
  /** Adds to the line's log. */
  log(text: string): void;
}

export interface Verdict {
  verdict: "approve" | "reject";
  findings?: Finding[];
  mutations?: { description: string; patch: string }[];
  observed?: { accept: string; saw: string }[];
}

/** A builder may return nothing. `retryAt` is an ISO time, until which the runner is at its limit. */
export type RunnerResult = (Partial<BuildResult> | Verdict | Plan | { retryAt: string }) & { costUsd?: number };

// biome-ignore lint/suspicious/noConfusingVoidType: a function with no return statement must fit.
export type RunnerFunction = (session: RunnerSession) => Promise<RunnerResult | void> | RunnerResult | void;

export const definedRunners = new Map<string, RunnerFunction>();

/** Makes a function the runner of this name, for every run that this process drives. */
export function defineRunner(name: string, run: RunnerFunction): void {
  if (!/^[^\s:]+$/.test(name) || typeof run !== "function") {
    throw new UserError({
      code: "bad-runner",
      problem: `The runner "${name}" cannot be defined.`,
      fix: 'Give a name with no space or ":", and a function.',
    });
  }
  definedRunners.set(name, run);
}
