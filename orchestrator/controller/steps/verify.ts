import { gateFailed, nothingChanged } from "../../../briefs/setbacks.js";
import { together } from "../../../briefs/together.js";
import type { LineEvent, Work } from "../../../machines/line.js";
import { concernsOf } from "../../evidence/concerns.js";
import { findIdleTests } from "../../evidence/idle-tests.js";
import { ignoredFlags } from "../../evidence/ignored-flags.js";
import { inspect } from "../../evidence/inspect.js";
import { checkScope, scopeOf } from "../../evidence/scope.js";
import type { Check } from "../../gates/gates.js";
import { gatesOf, neededGates, standingGates } from "../../gates/select.js";
import type { Judgement } from "../../gates/tip-health.js";
import { rigorOf } from "../agents.js";
import type { RunState } from "../run-state.js";
import type { Workshop } from "../workshop.js";
import { outageBlock } from "./blocks.js";

export async function verify(shop: Workshop, id: string, work: Work, signal: AbortSignal): Promise<LineEvent> {
  const { run, health, tripwire } = shop;
  const rigor = rigorOf(run.settings, run.spec(id));
  const { report, used, allowed } = run.line(id);
  // A person's own work is judged as it stands, before any builder has touched it.
  const isPersonsOwn = run.record.review !== undefined && used.build === 0;
  const isEmpty = work.files.length === 0 && !isPersonsOwn;
  if (isEmpty && report?.unchanged === undefined) {
    // The usual cause is an agent that edited the user's checkout by its absolute path.
    const since = run.ledger.sessions(id).at(-1)?.startedAt ?? Date.now();
    return { type: "faulted", setback: nothingChanged(await tripwire.editedSince(since)) };
  }
  const from = judgedFrom(run, work);
  const gates = [...standingGates(run), ...run.spec(id).verify].map((gate) => gate.run);
  const [inspection, scope] = await together([
    inspect(shop, { from, to: work.commit, gates, allowed }),
    scopeOf(shop, id, work.baseline),
  ]);
  const setback =
    inspection.setback?.kind === "secret"
      ? inspection.setback
      : (checkScope(scope, work, report?.unchanged !== undefined) ?? inspection.setback);
  if (setback) return { type: "faulted", setback };

  // Nothing of a person's own lands, so the gates that wait for a landing run now.
  const check = await checkOf(shop, id, work, isPersonsOwn ? "landing" : "verify", signal);
  const judgement = await health.judge(check);
  if (!("passes" in judgement)) return redEvent(judgement);
  const flags = [
    ...ignoredFlags(work, run.spec(id).repo),
    ...inspection.flags,
    ...(rigor === "full" ? await findIdleTests(shop, from, check) : []),
  ];
  const judge = rigor !== "express" ? "reviewer" : isEmpty ? "person" : "nobody";
  const concerns = concernsOf(work, { scope, inspection, isReviewed: judge === "reviewer", allowed });
  return { type: "verified", gates: judgement.passes, flags, concerns, judge };
}

/** What a change is measured against. Under `autobuild review`, that takes in the person's own work. */
export function judgedFrom(run: RunState, work: Work): string {
  return run.record.review?.base ?? work.baseline;
}

/** The gates that a line's work needs up to a stage, on its own commit. */
export async function checkOf(
  { run, repo }: Workshop,
  id: string,
  work: Work,
  upTo: "verify" | "landing",
  signal: AbortSignal,
): Promise<Check> {
  const files = await repo.changedPaths(judgedFrom(run, work), work.commit);
  const gates = neededGates(gatesOf(run.settings, [run.spec(id)]), files, upTo);
  return { commit: work.commit, gates, stage: "verify", lines: [id], signal };
}

export function redEvent(judgement: Exclude<Judgement, { passes: unknown }>): LineEvent {
  if ("outage" in judgement) return { type: "block", block: outageBlock(judgement.outage) };
  return { type: "faulted", setback: gateFailed(judgement.failure, { ...judgement, isMerged: false }) };
}
