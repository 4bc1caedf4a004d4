import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../../briefs/common/user-error.js";
import { readPlan } from "../../../briefs/read-plan.js";
import { tempFolder } from "../../support/temp-repo.js";

const root = tempFolder();
let folders = 0;

/** Reads `name` in a new checkout that holds the content as `name`, and the `others`. Messages lose the folder. */
export async function read(content: string | object | undefined, name = "tasks.md", others = {}) {
  const folder = join(root, String(folders++));
  for (const [path, value] of Object.entries({ ".git": "", [name.replace(/#.*/, "")]: content, ...others })) {
    if (value === undefined) continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof value === "string" ? value : JSON.stringify(value, null, 1));
  }
  const short = (text: string) => text.replaceAll(`${folder}/`, "");
  const result = await readPlan(join(folder, name)).catch((error) => {
    throw error instanceof UserError ? new Error(short(`${error.message} ${error.fix}`)) : error;
  });
  const { lines } = result.plan;
  return {
    ...result,
    lines,
    warnings: result.warnings.map(short),
    /** Each line as "ID" or "ID < DEPENDENCIES". */
    order: lines.map(({ id, after }) => (after.length > 0 ? `${id} < ${after.join(" ")}` : id)),
    manual: lines.filter(({ manual }) => manual).map(({ id }) => id),
  };
}
