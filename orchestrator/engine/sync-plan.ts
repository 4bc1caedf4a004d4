import type { LineSpec } from "../../briefs/plans/plan.js";
import type { Settings } from "../../briefs/settings/settings.js";
import { isRemoved, isSettled, type LineState, newLine, REMOVED } from "../../machines/line.js";
import { type Intent, markUsed } from "../app/starting/intent.js";
import type { RunState } from "../base/ledger/run-state.js";
import type { Controller } from "./controller.js";

/** Takes up what the command that drives the run has read and resolved. */
export function adopt(run: RunState, { plan, record, repos, notify }: Intent, checkout: string): void {
  run.notify = notify;
  const { lines: _, ...outline } = plan ?? { ...run.record.plan, lines: [] };
  const checksOf = ({ verify, setup }: Settings): string => JSON.stringify([verify, setup]);
  const hasNewChecks = checksOf(record.settings) !== checksOf(run.settings);
  run.transaction(() => {
    run.update({ ...record, plan: outline, checkout, isIdle: false });
    for (const [name, place] of Object.entries(repos)) {
      const { checkout, settings } = place;
      run.in(name).update(run.record.repos?.[name] ? { checkout, settings } : place);
    }
    // It may have been the gate that was wrong.
    for (const [id, { state, setbacks }] of hasNewChecks ? run.lines : []) {
      if (state === "failed" && setbacks.at(-1)?.kind === "gate") run.send(id, { type: "retry" });
    }
    markUsed(run.ledger, record);
  });
}

/** Takes up an edited plan. No line's session may be running. */
export function syncPlan(run: RunState, fromPlan: LineSpec[]): void {
  const specs = withFeedback(run, fromPlan);
  const stored = new Map(run.ordered.map((spec) => [spec.id, spec]));
  const planned = new Set(specs.map(({ id }) => id));
  const removed = [...stored.values()].filter(({ id }) => !planned.has(id));
  run.transaction(() => {
    // What is left of a removed line waits for nothing, so that it cannot close a cycle with the new plan,
    // and its gates no longer hold for later landings.
    const all = [...specs, ...removed.map((spec) => ({ ...spec, after: [], verify: [] }))];
    for (const [position, spec] of all.entries())
      run.ledger.saveSpec(spec, position, run.lines.get(spec.id) ?? newLine());
    run.load();
    for (const { id } of removed) takeUpRemoval(run, id);
    for (const spec of specs) {
      const before = stored.get(spec.id);
      if (before) takeUpEdit(run, before, spec);
    }
  });
}

/** Lines that came from the pull request are in no plan, and outlive its edits. */
function withFeedback(run: RunState, specs: LineSpec[]): LineSpec[] {
  return [...specs, ...run.ordered.filter(({ id, round }) => round && !specs.some((spec) => spec.id === id))];
}

function takeUpRemoval(run: RunState, id: string): void {
  const line = run.line(id);
  // It was merged before it was edited, and its work is still in the tip.
  if (line.block?.kind === "edited") run.send(id, { type: "approve" });
  else if (!isSettled(line)) run.send(id, { type: "drop", reason: REMOVED });
}

function takeUpEdit(run: RunState, before: LineSpec, spec: LineSpec): void {
  const line = run.line(spec.id);
  if (isRemoved(line)) run.send(spec.id, { type: "retry" });
  if (isEdited(line.state, before, spec)) run.send(spec.id, { type: "edited" });
}

/** Of a merged line, only what it was meant to achieve counts. */
export function isEdited(state: LineState, before: LineSpec, spec: LineSpec): boolean {
  const keys =
    state === "merged" ? (["title", "accept"] as const) : (Object.keys({ ...before, ...spec }) as (keyof LineSpec)[]);
  return keys.some((key) => JSON.stringify(before[key]) !== JSON.stringify(spec[key]));
}

/** Ends the sessions of the lines that changed, calls `alongside`, and makes these the run's lines. */
export async function takeUpLines(controller: Controller, specs: LineSpec[], alongside: () => void): Promise<void> {
  const { run } = controller.place;
  const planned = new Map(withFeedback(run, specs).map((spec) => [spec.id, JSON.stringify(spec)]));
  const edited = run.openSpecs().filter((spec) => planned.get(spec.id) !== JSON.stringify(spec));
  const added = specs.filter(({ id }) => !run.lines.has(id));
  await controller.interrupt(
    edited.map(({ id }) => id),
    () => {
      alongside();
      syncPlan(run, specs);
    },
  );
  if (added.length + edited.length > 0)
    run.info(`Took up the edited plan: ${added.length} new, ${edited.length} changed or removed.`);
}
