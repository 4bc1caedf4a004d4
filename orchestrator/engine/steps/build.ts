import { clip } from "../../../briefs/common/text.js";
import { together } from "../../../briefs/common/together.js";
import { type BuildResult, BuildResultSchema } from "../../../briefs/roles/results.js";
import { changedOtherRepository, sessionFailed, sessionIdle, sessionTimedOut } from "../../../briefs/roles/setbacks.js";
import type { Attempt, LineEvent, Report, Work } from "../../../machines/line.js";
import type { SessionOutcome } from "../../../runners/runner.js";
import { duration } from "../../base/format.js";
import { linksIn } from "../../base/git/links.js";
import { ignoredWorkOf } from "../../work/worktrees/ignored-work.js";
import { setupBlock, unsavedBlock } from "../blocks.js";
import type { RepoContext } from "../context.js";
import { scopeOf } from "../evidence/scope.js";
import { describeWork, prepareAttempt, writeBuildBrief } from "./prepare.js";
import { runSession, type SessionEnd } from "./session.js";
import { sessionPaths } from "./session-files.js";

const LONGEST_TEXT = 4_000;
const LONGEST_ITEM = 500;
const MOST_ITEMS = 10;
const MOST_LESSONS = 20;

/** Takes a line from `brief` to the end of its session. */
export function build(place: RepoContext, id: string, signal: AbortSignal): Promise<void> {
  const { run, pool, agents } = place;
  const spec = run.spec(id);
  // Rework goes on in the conversation that did the work. A repair starts from other files, so it starts afresh.
  const { work, role } = run.line(id);
  const last = work && run.ledger.lastBuilder(id);
  const resume = last?.role === role ? last.conversation : undefined;

  return pool.use(
    "agent",
    async (slot) => {
      // The first look at a large tree's links takes a while, so it goes on beside the checkout.
      const [attempt] = await together([prepareAttempt(place, id, slot, signal), linksIn(place.repo, run.record.tip)]);
      signal.throwIfAborted();
      if ("failure" in attempt) return void run.send(id, { type: "block", block: setupBlock(attempt.failure) });
      run.transaction(() => {
        slot.admit(attempt);
        run.send(id, { type: "briefed", attempt });
      });
      const runner = agents.runnerFor(spec, run.line(id), run.record.brakes);
      const paths = sessionPaths(place, id, role);
      const brief = await writeBuildBrief(place, id, slot, paths);
      run.send(id, { type: "launched" });
      const outcome = await runSession(place, {
        line: id,
        role,
        mode: run.settings.permissions,
        runner,
        slot,
        brief,
        paths,
        scope: await scopeOf(place, id, attempt.baseline),
        resume,
        signal,
      });

      const snapshot = await slot.snapshot();
      const strayed = await slot.snapshotSiblings();
      const saved = snapshot && (await savedWork(place, attempt, snapshot.commit, signal));
      const event = snapshot?.unsaved.length
        ? { type: "block" as const, block: unsavedBlock(snapshot.unsaved, slot.path), work: saved }
        : endingOf(place, { ...outcome, strayed }, saved ?? (await describeWork(place, attempt, attempt.baseline)));
      run.transaction(() => {
        if ("report" in event && event.report.lessons.length > 0) {
          run.update({ lessons: [...new Set([...run.record.lessons, ...event.report.lessons])].slice(-MOST_LESSONS) });
        }
        run.send(id, event);
      });
    },
    resume?.cwd,
  );
}

/** Ends an attempt that nobody is attending to: after a kill, an error, or a claim. Its work is saved first. */
export async function salvage(
  place: RepoContext,
  attempt: Attempt,
): Promise<{ work?: Work | undefined; block?: LineEvent }> {
  const left = await place.pool.evict(attempt.ref);
  const commit = await place.repo.pinned(attempt.ref);
  const work = commit ? await savedWork(place, attempt, commit) : undefined;
  return left?.unsaved.length
    ? { block: { type: "block", block: unsavedBlock(left.unsaved, left.path), work } }
    : { work };
}

async function savedWork(place: RepoContext, attempt: Attempt, commit: string, signal?: AbortSignal): Promise<Work> {
  const [work, found] = await together([
    describeWork(place, attempt, commit, signal),
    ignoredWorkOf(place.repo, attempt.ref),
  ]);
  if (!found) return work;
  const [paths = [], tooLarge = []] = await together(
    [found.paths, found.tooLarge].map((each) => place.secrets.scrubPaths(each)),
  );
  return { ...work, ignored: { commit: found.commit, paths, tooLarge } };
}

function endingOf({ run }: RepoContext, outcome: SessionEnd & { strayed: string[] }, work: Work): LineEvent {
  if (outcome.stall) return { type: "stalled", stall: outcome.stall, work };
  if (outcome.ending === "aborted") return { type: "interrupted", work };
  const result = BuildResultSchema.safeParse(outcome.result ?? {});
  const report = reportOf(result.data, outcome);
  const crashed = (setback: ReturnType<typeof sessionFailed>): LineEvent => ({
    type: "crashed",
    work,
    report,
    setback,
  });
  if (outcome.ending === "timeout") return crashed(sessionTimedOut(duration(run.settings.timeoutMs)));
  if (outcome.ending === "idle") return crashed(sessionIdle(duration(run.settings.idleMs)));
  if (outcome.ending === "failed") return crashed(sessionFailed(outcome.error ?? "it gave no reason"));
  if (outcome.strayed.length > 0 && !report.question) return crashed(changedOtherRepository(outcome.strayed));
  // The result is optional, and the work speaks for itself; but a question in it would go unseen.
  const [issue] = result.error?.issues ?? [];
  const unreadable = outcome.resultError ?? (issue && `${issue.path.join(".")}: ${issue.message}`);
  if (unreadable) run.warn("unreadable-result", `A builder's result was ignored: ${unreadable}`);
  return { type: "built", work, report };
}

function reportOf(result: BuildResult | undefined, { ending, lastMessage, denied }: SessionOutcome): Report {
  const text = (value: string | undefined): string | undefined => (value ? clip(value, LONGEST_TEXT) : undefined);
  const list = (items: string[] = []): string[] =>
    [...new Set(items)].slice(0, MOST_ITEMS).map((item) => clip(item, LONGEST_ITEM));
  return {
    // The last words of a session that was cut short describe no change.
    summary: text(result?.summary ?? (ending === "finished" && !result?.question ? lastMessage?.trim() : undefined)),
    question: text(result?.question),
    unchanged: text(result?.unchanged),
    assumptions: list(result?.assumptions),
    ideas: list(result?.ideas),
    lessons: list(result?.lessons),
    denied: list(denied),
  };
}
