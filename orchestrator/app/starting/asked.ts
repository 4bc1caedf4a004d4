import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { unknownName } from "../../../briefs/common/names.js";
import { UserError } from "../../../briefs/common/user-error.js";
import { frontsOf, selectFront } from "../../../briefs/plans/fronts.js";
import { oneShotPlan, type Plan } from "../../../briefs/plans/plan.js";
import type { ReadPlan } from "../../../briefs/plans/plan-as-read.js";
import { locatePlan, readPlan, realPlanPath } from "../../../briefs/read-plan.js";
import type { SettingsLayer } from "../../../briefs/settings/settings-schema.js";
import { RootFiles } from "../../base/detection/root-files.js";
import type { Repository } from "../../base/git/repository.js";
import { issueLabelOf } from "../../base/ledger/issue-source.js";
import type { RunRecord } from "../../base/ledger/records.js";
import { valuesToCopy } from "../../base/secrets/copied-values.js";
import type { NamedValue } from "../../base/secrets/named-values.js";
import { planToKeep, wordsToKeep } from "../../base/secrets/words.js";
import { worktreeIncludes } from "../../base/settings/defaults.js";
import { type Layers, mergeLayers } from "../../base/settings/layers.js";
import type { StartOptions } from "./start-options.js";

export interface Asked extends Partial<Pick<ReadPlan, "warnings" | "resume">> {
  plan?: Plan | undefined;
  planPath?: string | undefined;
  planSettings: SettingsLayer;
}

export async function readAsked(repo: Repository, options: StartOptions, named: RunRecord | undefined): Promise<Asked> {
  const { goal, plan: file } = options;
  const label = labelAsked(options, named);
  const copiedUnder = (plan?: Layers["plan"]): Promise<NamedValue[]> => {
    const { copy } = mergeLayers({
      root: repo.root,
      plan,
      flags: { ...named?.flags, ...options.settings },
      env: process.env,
    });
    return valuesToCopy(repo, copy ?? worktreeIncludes(new RootFiles(repo.root)));
  };
  if (label !== undefined) {
    const { readLabelled } = await import("../../features/hosts/github/issues.js");
    return planToKeep(await readLabelled(repo, label, { ...named?.flags, ...options.settings }), await copiedUnder());
  }
  if (named && (goal !== undefined ? goal.trim() !== named.plan.goal : file !== undefined && !named.planPath)) {
    throw new UserError({
      code: "other-run",
      problem: `The run ${named.id} has another goal.`,
      fix: `Leave out --run to start this one, or add to that run: autobuild tell --run ${named.id} "TEXT"`,
    });
  }
  // The goal of a review is ours, and its line is stored as it is.
  if (named?.review) return { planSettings: {} };
  const path = file === undefined ? named?.planPath : resolve(file);
  if (path === undefined) {
    const warnings: string[] = [];
    const words = await wordsToKeep(
      goal ?? named?.plan.goal ?? "",
      "goal",
      (text) => warnings.push(text),
      await copiedUnder(),
    );
    return { plan: oneShotPlan(words), planSettings: {}, warnings };
  }
  if (file === undefined && !existsSync(locatePlan(path).file))
    return { planPath: path, planSettings: named?.planSettings ?? {} };
  const whole = await readPlan(file ?? path);
  const { settings, ...read } = await planToKeep(
    whole,
    await copiedUnder({ path: locatePlan(path).file, settings: whole.settings }),
  );
  return { ...read, planPath: realPlanPath(path), planSettings: settings };
}

/** GitHub takes a label in any case, and so must the name of its branch. */
function labelAsked({ goal, plan, issues }: StartOptions, named: RunRecord | undefined): string | undefined {
  const [given, known] = [issues?.trim().toLowerCase(), issueLabelOf(named?.planPath)];
  const isOther = (goal ?? plan) !== undefined || (named !== undefined && (given ?? known) !== known);
  if ((given ?? known) === undefined || !isOther) return given ?? known;
  throw new UserError({
    code: "usage",
    problem: "A run takes its lines from one label's issues or from a plan, and from nothing else.",
    fix: "Use `autobuild run --issues LABEL` or `autobuild run PLAN`, without --run.",
  });
}

export function allDone({ planPath, warnings = [] }: Asked): UserError {
  const label = issueLabelOf(planPath);
  const why =
    label === undefined ? `Every task in ${planPath} is done` : `No open issue labelled "${label}" can be taken`;
  return new UserError({
    code: "all-done",
    problem: [`${why}, so there is nothing to run.`, ...warnings].join("\n"),
    fix: "Add a task, or reopen one.",
  });
}

export function missingPlan(path: string | undefined): never {
  throw new UserError({
    code: "no-plan",
    problem: `The plan ${path} is gone.`,
    fix: "Name a plan to start afresh from.",
  });
}

/** The part of the plan that this run is about. */
export function ownPart(plan: Plan, front: string | undefined): Plan {
  const fronts = frontsOf(plan);
  if (front !== undefined && !fronts.includes(front)) throw unknownName("front", front, fronts);
  const part = selectFront(plan, front);
  if (part.lines.length > 0 || plan.lines.length === 0) return part;
  throw new UserError({
    code: "no-lines",
    problem: front ? `The front ${front} has no lines.` : "Every line of the plan is in a front.",
    fix: `Run one with --front: ${fronts.filter((name) => name !== front).join(", ")}.`,
  });
}
