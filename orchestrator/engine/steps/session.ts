import { firstLine } from "../../../briefs/common/text.js";
import type { Task } from "../../../briefs/roles/render.js";
import type { Role } from "../../../briefs/roles/results.js";
import type { Stall } from "../../../machines/line.js";
import type { Mode, Runner, Scope, SessionOutcome } from "../../../runners/runner.js";
import { delegationVariables } from "../../base/delegation.js";
import { LineLog } from "../../base/ledger/line-log.js";
import type { SessionRecord } from "../../base/ledger/records.js";
import type { RunState } from "../../base/ledger/run-state.js";
import { maskingRelay } from "../../base/secrets/relay.js";
import { withLocks } from "../../base/storage/lock.js";
import { builderGates } from "../../work/select-gates.js";
import type { Slot } from "../../work/worktrees/slot.js";
import type { RepoContext } from "../context.js";
import { resourceLocks } from "../gates/gates.js";
import { scrubNotesFolder } from "./notes.js";
import { keepBrief, type SessionPaths } from "./session-files.js";

export interface Session {
  line: string;
  role: Role;
  mode: Mode;
  runner: Runner;
  slot: Slot;
  brief: string;
  paths: SessionPaths;
  /** Of a builder. */
  scope?: Scope;
  resume?: SessionRecord["conversation"];
  signal: AbortSignal;
}

/** `stall` is set when the runner, and not the line, is why the session failed. */
export type SessionEnd = SessionOutcome & { stall?: Stall | undefined };

export function taskOf(run: RunState, id: string): Task {
  const { words, wordsMerged } = run.line(id);
  const spec = run.isOneShot && !run.spec(id).origin ? undefined : run.spec(id);
  return { plan: run.record.plan, spec, words, wordsMerged, decisions: run.ledger.decisions() };
}

/** One launch of a runner, on the record. All text in the outcome is masked, but for a verdict, whose patches must apply. */
export async function runSession(place: RepoContext, session: Session): Promise<SessionEnd> {
  const { run, agents, tripwire, secrets, limits } = place;
  const { line: id, role, runner, slot, paths, signal } = session;
  const { settings } = run;
  const line = run.line(id);
  const attempt = line.used[line.role];
  const record: SessionRecord = {
    line: id,
    role,
    runner: runner.name,
    payer: (await agents.billing(runner)).payer,
    brief: keepBrief(place, id, role, session.brief),
    startedAt: Date.now(),
    usage: {},
  };
  const env = {
    ...agents.env,
    ...(await slot.variables()),
    ...delegationVariables({ role, run: run.id, line: id, attempt: Math.max(attempt, 1) }),
    ...(role !== "review" && { AUTOBUILD_NOTES: paths.notesPath }),
  };

  const launch = async (): Promise<SessionEnd> => {
    await tripwire.check();
    const row = run.ledger.saveSession(record);
    const log = new LineLog(run.ledger.linePath(id, "log"), `${role} ${attempt}, ${runner.name}`);
    const relay = maskingRelay(secrets, (kind, text) => {
      if (text.trim()) run.activity(id, `${kind === "denied" ? "denied: " : ""}${firstLine(text)}`);
      log.write(kind, text);
    });
    try {
      const outcome = await runner.run({
        role,
        mode: session.mode,
        brief: session.brief,
        cwd: slot.path,
        folder: slot.newLaunchFolder(),
        resultPath: paths.resultPath,
        allow: [...new Set([...settings.allow, ...builderGates(run, id)])],
        env,
        resume: session.resume,
        timeoutMs: settings.timeoutMs,
        idleMs: settings.idleMs,
        mask: secrets.mask,
        ...(session.scope && { scope: session.scope }),
        // On record at once, so that a resume after a kill can go on with it.
        onConversation: (conversation) => void run.ledger.saveSession({ ...record, conversation }, row),
        signal,
        onEvent: relay.onEvent,
      });
      const { ending, usage, conversation } = outcome;
      const ended = { ...record, endedAt: Date.now(), ending, usage, conversation };
      run.transaction(() => {
        run.ledger.saveSession(ended, row);
        run.emit({ type: "spent", line: id, usage });
      });
      // Only now: if a process has outlived the session, the launch's record is the way to find it.
      slot.forgetLaunch();
      // The log may have met a key of which the outcome quotes only a part.
      await relay.drained();
      const scrubbed = {
        ...(await secrets.scrub(outcome)),
        ending,
        ...(role === "review" && { result: outcome.result }),
      };
      return { ...scrubbed, stall: limits.assess(runner, ended, scrubbed) };
    } finally {
      await relay.drained();
      log.close();
      await scrubNotesFolder(paths.notesPath, secrets);
      await tripwire.check();
    }
  };
  return withLocks(resourceLocks(place, role === "review" ? [] : run.spec(id).uses), launch, signal);
}
