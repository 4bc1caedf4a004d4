import { together } from "../../../briefs/common/together.js";
import { gateFailed, nothingChanged } from "../../../briefs/roles/setbacks.js";
import type { LineEvent, Work } from "../../../machines/line.js";
import type { RunState } from "../../base/ledger/run-state.js";
import { ignoredFlags } from "../../views/ignored-flags.js";
import { rigorOf } from "../../work/agents.js";
import { gatesOf, neededGates, standingGates } from "../../work/select-gates.js";
import { outageBlock } from "../blocks.js";
import type { RepoContext } from "../context.js";
import { findAlwaysGreenTests } from "../evidence/always-green-tests.js";
import { concernsOf } from "../evidence/concerns.js";
import { inspect } from "../evidence/inspect.js";
import { checkScope, scopeOf } from "../evidence/scope.js";
import type { GateCheck } from "../gates/gates.js";
import type { GateBlame } from "../gates/tip-health.js";

export async function verify(place: RepoContext, id: string, work: Work, signal: AbortSignal): Promise<LineEvent> {
  const { run, health, tripwire } = place;
  const rigor = rigorOf(run.settings, run.spec(id));
  const { report, used, allowed } = run.line(id);
  // A person's own work is judged as it stands, before any builder has touched it.
  const isPersonsOwn = run.record.source.kind === "review" && used.build === 0;
  const isEmpty = work.files.length === 0 && !isPersonsOwn;
  if (isEmpty && report?.unchanged === undefined) {
    // The usual cause is an agent that edited the user's checkout by its absolute path.
    const since = run.ledger.sessions(id).at(-1)?.startedAt ?? run.clock.now();
    return { type: "faulted", setback: nothingChanged(await tripwire.editedSince(since)) };
  }
  const from = judgedFrom(run, work);
  const gates = [...standingGates(run), ...run.spec(id).verify].map((gate) => gate.run);
  const [inspection, scope] = await together([
    inspect(place, { from, to: work.commit, gates, allowed }),
    scopeOf(place, id, work.baseline),
  ]);
  const setback =
    inspection.setback?.kind === "secret"
      ? inspection.setback
      : (checkScope(scope, work, report?.unchanged !== undefined) ?? inspection.setback);
  if (setback) return { type: "faulted", setback };

  // Nothing of a person's own lands, so the gates that wait for a landing run now.
  const check = await checkOf(place, id, work, isPersonsOwn ? "landing" : "verify", signal);
  const blame = await health.judge(check);
  if (!("passes" in blame)) return redEvent(blame);
  const flags = [
    ...ignoredFlags(work, run.spec(id).repo),
    ...inspection.flags,
    ...(rigor === "full" ? await findAlwaysGreenTests(place, from, check) : []),
  ];
  const judge = rigor !== "express" ? "reviewer" : isEmpty ? "person" : "nobody";
  const concerns = concernsOf(work, { scope, inspection, isReviewed: judge === "reviewer", allowed });
  return { type: "verified", gates: blame.passes, flags, concerns, judge };
}

/** What a change is measured against. Under `autobuild review`, that takes in the person's own work. */
export function judgedFrom(run: RunState, work: Work): string {
  const { source } = run.record;
  return source.kind === "review" ? source.base : work.baseline;
}

/** The gates that a line's work needs up to a stage, on its own commit. */
export async function checkOf(
  { run, repo }: RepoContext,
  id: string,
  work: Work,
  upTo: "verify" | "landing",
  signal: AbortSignal,
): Promise<GateCheck> {
  const files = await repo.changedPaths(judgedFrom(run, work), work.commit);
  const gates = neededGates(gatesOf(run.settings, [run.spec(id)]), files, upTo);
  return { commit: work.commit, gates, stage: "verify", lines: [id], signal };
}

export function redEvent(blame: Exclude<GateBlame, { passes: unknown }>): LineEvent {
  if ("outage" in blame) return { type: "block", block: outageBlock(blame.outage) };
  return { type: "faulted", setback: gateFailed(blame.failure, { ...blame, isMerged: false }) };
}
