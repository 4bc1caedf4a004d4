import { resolve } from "node:path";
import { UserError } from "../../../briefs/common/user-error.js";
import type { Plan } from "../../../briefs/plans/plan.js";
import { locatePlan, readPlan } from "../../../briefs/read-plan.js";
import type { Settings } from "../../../briefs/settings/settings.js";
import type { SettingsLayer } from "../../../briefs/settings/settings-layer.js";
import { defaultRunner } from "../../../runners/registry.js";
import type { Repository } from "../../base/git/repository.js";
import { valuesToCopy } from "../../base/secrets/copied-values.js";
import { maskedPlan, maskedWords } from "../../base/secrets/user-text.js";
import { globsFor, loadSettings } from "../../base/settings/load.js";
import type { PlanOptions } from "./options.js";
import { refuseUnwritable } from "./plan-file.js";

/** What a planner is to work on. */
export interface Assignment {
  goal: string;
  /** The user's own file, if they gave one. */
  given?: { path: string; plan: Plan; settings: SettingsLayer; warnings: string[] } | undefined;
  output: string;
  settings: Settings;
  /** To show with the plan. */
  warnings: string[];
}

/** Refuses all that can be refused before a session is paid for. */
export async function readAssignment(repo: Repository, options: PlanOptions): Promise<Assignment> {
  const { root } = repo;
  const read = options.file === undefined ? undefined : await readGiven(resolve(options.file));
  const output = options.output === undefined ? resolve(root, "plan.yaml") : resolve(options.output);
  refuseUnwritable(output);
  const { settings } = loadSettings({
    root,
    plan: read ?? { path: output, settings: {} },
    flags: options.settings ?? {},
    env: process.env,
    defaultRunner: () => defaultRunner(process.env as Record<string, string>),
  });
  const copied = await valuesToCopy(repo, settings.copy);
  const given = read && (await maskedPlan(read, copied));
  const warnings = [...(given?.warnings ?? [])];
  const goal =
    given?.plan.goal ?? (await maskedWords(options.goal ?? "", "goal", (text) => warnings.push(text), copied));
  if (given) settings.reserved.push(...globsFor(output, root));
  return { goal, given, output, settings, warnings };
}

async function readGiven(file: string): Promise<NonNullable<Assignment["given"]>> {
  const { plan, settings, warnings } = await readPlan(file).catch(suggestGoal);
  if (plan.lines.length > 0) return { path: locatePlan(file).file, plan, settings, warnings };
  throw new UserError({
    code: "all-done",
    problem: `Every task in ${file} is done, so there is nothing to plan.`,
    fix: "Add a task, or reopen one.",
  });
}

/** A file of prose, such as a PRD, is a goal. */
function suggestGoal(error: unknown): never {
  if (!(error instanceof UserError) || error.code !== "no-tasks") throw error;
  throw error.withFix(`${error.fix}\nTo plan from its text as the goal: autobuild plan - <FILE`);
}
