import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isReachable } from "../../git/on-disk.js";
import { ABSENT, fingerprint } from "./disk.js";
import type { Journal } from "./journal.js";
import type { Step } from "./steps.js";
import { backupName, takeStep, undoStep } from "./take-step.js";

export interface Obstacle {
  path: string;
  why: string;
}

const SAVED_MEANWHILE = "you changed it during the delivery";

/** Takes the journal's steps from `start` on. At an obstacle it takes all of them back, and returns the obstacle. */
export function carryOut(root: string, journal: Journal, start = 0): Obstacle | undefined {
  const giveUp = (taken: number, obstacle: Obstacle): Obstacle => {
    takeBack(root, journal, taken);
    return obstacle;
  };
  for (const [at, step] of journal.steps.entries()) {
    if (at < start) continue;
    let why: string | undefined;
    try {
      journal.record({ phase: "writing", at });
      if (!takeStep({ root, journal, at }, step)) why = SAVED_MEANWHILE;
    } catch (error) {
      why = `it cannot be written (${(error as NodeJS.ErrnoException).code})`;
    }
    if (why) return giveUp(at, { path: step.path, why });
  }
  // A program that had a file open wrote to the one we replaced. Taking the delivery back puts that one in place again.
  const late = journal.steps.find((step, at) => {
    if (step.kind !== "file" || step.from === ABSENT) return false;
    const kept = fingerprint(journal.folder, backupName(at));
    return kept !== ABSENT && kept !== step.from;
  });
  if (late) return giveUp(journal.steps.length, { path: late.path, why: SAVED_MEANWHILE });
  journal.finish();
  return undefined;
}

/** Carries on after a kill, in whichever direction the journal was going. Tells whether the delivery stands. */
export function resume(root: string, journal: Journal): boolean {
  const { phase, at } = journal.progress;
  if (phase === "done") {
    journal.finish();
    return true;
  }
  for (const folder of new Set(journal.steps.map(({ path }) => dirname(path)))) {
    const temporary = join(folder, journal.temporaryName);
    if (isReachable(root, temporary)) rmSync(join(root, temporary), { force: true });
  }
  if (phase === "undoing") {
    takeBack(root, journal, at);
    return false;
  }
  const isAt = (step: Step | undefined, end: "from" | "to"): boolean =>
    step?.kind === "file" && fingerprint(root, step.path) === step[end];
  const taken = isAt(journal.steps[at], "to") ? at + 1 : at;
  // Someone who finds half a delivery may well reset or stash it, and the other half alone is not the change.
  const isReset = journal.steps.slice(0, taken).some((step) => isAt(step, "from") && !isAt(step, "to"));
  if (isReset) takeBack(root, journal, taken);
  return !isReset && !carryOut(root, journal, taken);
}

function takeBack(root: string, journal: Journal, taken: number): void {
  journal.record({ phase: "undoing", at: taken });
  for (const [at, step] of [...journal.steps.slice(0, taken).entries()].reverse()) {
    undoStep({ root, journal, at }, step);
    journal.record({ phase: "undoing", at });
  }
}
