import { isRecord } from "../common/is-record.js";
import { UserError } from "../common/user-error.js";
import type { ReadPlan } from "../plans/plan-as-read.js";
import { parseYaml } from "../reading/read-yaml.js";
import type { ParsedInput } from "../reading/validate.js";
import { readBeads } from "./beads.js";
import { readCauce, readCauceFolder } from "./cauce.js";
import { readChecklist } from "./checklist.js";
import { readIssues } from "./github.js";
import { parseJsonLines } from "./json-lines.js";
import { readKiro } from "./kiro.js";
import { parseMarkdown } from "./markdown.js";
import { readOpenSpec } from "./openspec.js";
import { readRalph } from "./ralph.js";
import { readRalphy } from "./ralphy.js";
import { readSpecKit } from "./spec-kit.js";
import type { TaskList } from "./task.js";
import { readTaskMaster } from "./task-master.js";
import { toPlan } from "./to-plan.js";

const JSON_START = /^\s*(\{|\[\s*[{\]])/;
const JSON_LINES_START = /^\s*\{(?=.*\}[ \t\r]*\n\s*[{<]|(?=.*"issue_type").*\}\s*$)/;
const YAML_KEY = /^ *["']?(goal|lines|tasks|userStories)["']?:/m;

/** Undefined for data in none of the formats. The caller then reports it as a faulty autobuild plan. */
export function readTaskFile(text: string, path: string, tag?: string): ReadPlan | undefined {
  const isJsonLines = JSON_LINES_START.test(text) || /\.jsonl$/i.test(path);
  const isData = isJsonLines || JSON_START.test(text) || YAML_KEY.test(text);
  const isNamedMarkdown = /\.(md|markdown)$/i.test(path);
  // The texts in a YAML file may hold boxes, and a Markdown file may have a row that starts with "tasks:".
  const markdown = !isData || (isNamedMarkdown && !JSON_START.test(text)) ? readMarkdownTasks(text, path) : undefined;
  if (markdown?.tasks.length) return planOf(refuseTag(markdown, path, tag), path);
  if (!isData && /\.(ya?ml|json)$/i.test(path)) return undefined;
  if (!isData) throw noTasks(path, markdown?.warnings);
  const source = isJsonLines ? parseJsonLines(text, path) : parseYaml(text, path);
  const ralph = readRalph(source, path);
  const tagged = ralph ? undefined : readTaskMaster(source, path, tag);
  if (tagged) return planOf(tagged, path);
  const list = ralph ?? readRalphy(source, path) ?? readBeads(source, path) ?? readGitHub(source, path);
  return list && planOf(refuseTag(list, path, tag), path);
}

/** Undefined for a folder that is not Cauce's. */
export function readTaskFolder(folder: string): ReadPlan | undefined {
  const list = readCauceFolder(folder);
  return list && planOf(list, folder);
}

/** A plan from what `gh issue list --json number,title,body,labels,state` printed, already parsed. */
export function planFromIssues(data: unknown, origin = "GitHub issues"): ReadPlan {
  return planOf(readIssues(data, origin), origin);
}

function readMarkdownTasks(text: string, path: string): TaskList {
  const document = parseMarkdown(text, path);
  const list =
    readCauce(document) ??
    readSpecKit(document) ??
    readKiro(document) ??
    readOpenSpec(document) ??
    readChecklist(document);
  return { ...list, warnings: [...document.warnings, ...(list.warnings ?? [])] };
}

function readGitHub({ data, positionOf }: ParsedInput, path: string): TaskList | undefined {
  const isIssues = Array.isArray(data) && (data.length === 0 || data.some((row) => isRecord(row) && "number" in row));
  return isIssues ? readIssues(data, path, positionOf) : undefined;
}

function planOf(list: TaskList, path: string): ReadPlan {
  if (list.tasks.length === 0) throw noTasks(path, list.warnings);
  return {
    plan: toPlan(list, path),
    settings: {},
    warnings: list.warnings ?? [],
    resume: (known) => toPlan(list, path, known),
  };
}

function refuseTag(list: TaskList, path: string, tag: string | undefined): TaskList {
  if (tag === undefined) return list;
  const problem = `${path} is not a Task Master file, so it has no tags.`;
  throw new UserError({ code: "unknown-tag", problem, fix: `Leave out "#${tag}".` });
}

function noTasks(path: string, warnings: string[] = []): UserError {
  return new UserError({
    code: "no-tasks",
    problem: [`${path} holds no tasks.`, ...warnings].join("\n"),
    fix: 'Write each task as "- [ ] Title", outside code and comments, or give a YAML plan with "lines".',
  });
}
