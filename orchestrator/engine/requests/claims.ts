import { existsSync, readFileSync, rmSync } from "node:fs";
import { UserError } from "../../../briefs/common/user-error.js";
import { BuildResultSchema } from "../../../briefs/roles/results.js";
import type { Report } from "../../../machines/line.js";
import { describeWait, waits } from "../../../machines/scheduler.js";
import type { RequestResult } from "../../base/ledger/records.js";
import type { Slot } from "../../work/worktrees/slot.js";
import type { RepoContext } from "../context.js";
import { salvage } from "../steps/build.js";
import { describeWork, prepareAttempt, writeBuildBrief } from "../steps/prepare.js";
import { keepBrief, sessionPaths } from "../steps/session-files.js";
import { refusal } from "./refusal.js";

/** Gives a person the line's worktree and brief. The slot stays out of the pool until they release it. */
export async function claim(place: RepoContext, id: string, signal: AbortSignal): Promise<RequestResult> {
  const { run, pool } = place;
  if (!run.after(id, { type: "claim", attempt: { baseline: "", ref: "", conflicts: [] } }))
    throw refusal("claim", id, run.line(id));
  refuseIfNotReady(place, id);
  const inSlot = async (slot: Slot): Promise<RequestResult> => {
    const attempt = await prepareAttempt(place, id, slot, signal);
    if ("failure" in attempt) {
      const { command, output } = attempt.failure;
      throw new UserError({
        code: "setup-failed",
        problem: `Setup failed: ${command}\n${output}`,
        fix: "Mend it, and claim the line again.",
      });
    }
    const variables = await slot.variables();
    // It may have merged during setup.
    if (!run.after(id, { type: "claim", attempt })) throw refusal("claim", id, run.line(id));
    refuseIfNotReady(place, id);
    run.transaction(() => {
      slot.admit(attempt, "claim");
      run.send(id, { type: "claim", attempt: { ...attempt, worktree: slot.path, variables } });
    });
    const brief = await writeBuildBrief(place, id, slot, sessionPaths(place, id, "build", "claim"));
    return { worktree: slot.path, brief: run.ledger.linePath(id, keepBrief(place, id, "build", brief)) };
  };
  // Some agents can go on with a conversation only in the folder where it began.
  return pool.use("agent", inSlot, run.ledger.lastBuilder(id)?.conversation?.cwd);
}

/** Saves the person's work. With `done` it goes on to the gates; without, whoever takes the line next goes on from it. */
export async function release(place: RepoContext, id: string, done: boolean): Promise<undefined> {
  const { run, secrets } = place;
  const line = run.line(id);
  if (line.state !== "claimed" || !line.attempt) throw refusal("release", id, line);
  const { block, work } = await salvage(place, line.attempt);
  if (block || !done) return void run.send(id, block ?? { type: "interrupted", work });
  const report = await secrets.scrub(takeReport(sessionPaths(place, id, "build", "claim").resultPath));
  run.send(id, {
    type: "built",
    work: work ?? (await describeWork(place, line.attempt, line.attempt.baseline)),
    report,
  });
}

function refuseIfNotReady({ run }: RepoContext, id: string): void {
  const lines = new Map(run.lines).set(id, { ...run.line(id), state: "waiting" });
  // A person needs no job, and may be the one to mend a red tip.
  const wait = waits({ ...run.board, lines, jobs: Number.POSITIVE_INFINITY, isTipRed: false, redRepos: [] }).get(id);
  if (wait)
    throw new UserError({
      code: "not-ready",
      problem: `"${id}" ${describeWait(wait)}.`,
      fix: "Claim it when that is done.",
    });
}

/** The brief asks for a result, which a person need not write. */
function takeReport(path: string): Report {
  const none = { ideas: [], lessons: [], denied: [] };
  if (!existsSync(path)) return none;
  try {
    return { ...none, ...BuildResultSchema.parse(JSON.parse(readFileSync(path, "utf8"))), question: undefined };
  } catch {
    return none;
  } finally {
    rmSync(path);
  }
}
