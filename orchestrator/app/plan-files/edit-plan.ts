import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { UserError } from "../../../briefs/common/user-error.js";
import { ownPlan } from "../../../briefs/read-plan.js";
import { parseYaml } from "../../../briefs/reading/read-yaml.js";
import { refuseKeysInPlan } from "../../base/secrets/user-text.js";
import type { LineEdit } from "./drafts.js";
import { spliceLines } from "./splice-lines.js";

/** Writes lines into a plan's file, then calls `check`. If either finds a fault, the file stays as it was. */
export async function editPlan<Result>(path: string, edits: LineEdit[], check: () => Promise<Result>): Promise<Result> {
  if (edits.length === 0) return check();
  const repeated = edits.find(({ id }, at) => edits.findIndex((other) => other.id === id) < at);
  if (repeated) {
    const problem = `The line "${repeated.id}" is given twice.`;
    throw new UserError({ code: "duplicate-line", problem, fix: "Give each line once, with all its changes." });
  }
  await refuseKeysInPlan(JSON.stringify(edits));
  const before = existsSync(path) ? readFileSync(path, "utf8") : "";
  // Through JSON, which drops the fields that are undefined.
  const after = spliceLines(before, JSON.parse(JSON.stringify(edits)));
  if (after === undefined) {
    throw new UserError({
      code: "plan-not-editable",
      problem: `${path} is gone, is another tool's task file, or is laid out in a way that an edit would not keep.`,
      fix: "Edit the file yourself, then ask again with no lines, which takes the file up as it is.",
    });
  }
  ownPlan(parseYaml(after, path), path);
  replace(path, after);
  try {
    return await check();
  } catch (error) {
    if (readFileSync(path, "utf8") === after) replace(path, before);
    throw error;
  }
}

function replace(path: string, text: string): void {
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, text, { mode: statSync(path).mode });
  renameSync(temporary, path);
}
