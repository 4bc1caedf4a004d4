import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isRecord } from "../common/is-record.js";
import { listSome } from "../common/text.js";
import { UserError } from "../common/user-error.js";
import { listOf } from "../reading/fields.js";
import { readYaml } from "../reading/read-yaml.js";
import { type ParsedInput, validate } from "../reading/validate.js";
import {
  criteria,
  freeText,
  ignoredOrderWarning,
  listOfRecords,
  name,
  otherFields,
  partOf,
  unknownStatuses,
  word,
} from "./records.js";
import type { TaskList } from "./task.js";
import { paragraphs, warningOf } from "./task-text.js";

const DONE = /^\s*(done|completed|cancell?ed)\s*$/i;
const OPEN = /^(pending|in[-_ ]progress|todo)$/;
const MANUAL = /^(deferred|blocked|review)$/;

const Tasks = listOfRecords({
  id: name,
  title: name,
  status: word,
  description: freeText,
  details: freeText,
  testStrategy: criteria,
  dependencies: listOf(name).default([]),
});

export function readTaskMaster(source: ParsedInput, path: string, asked?: string): TaskList | undefined {
  const { data } = source;
  if (!isRecord(data)) return undefined;
  const isLegacy = Array.isArray(data.tasks);
  const tags = new Map(
    Object.entries(isLegacy ? { master: data } : data).filter(([, tag]) => isRecord(tag) && Array.isArray(tag.tasks)),
  );
  const rowsOf = (tag: string): Record<string, unknown>[] =>
    (tags.get(tag) as { tasks: unknown[] }).tasks.filter(isRecord);
  const names = [...tags.keys()];
  if (names.length > 0 && !isLegacy && names.every((tag) => rowsOf(tag).length === 0)) return { tasks: [] };
  if (!names.some((tag) => rowsOf(tag).some((row) => "id" in row && "status" in row))) return undefined;

  const tag = asked ?? [currentTag(path), "master", ...names].find((each) => tags.has(each)) ?? "";
  if (!tags.has(tag)) {
    const fix = `Use one of: ${listSome(names)}.`;
    throw new UserError({ code: "unknown-tag", problem: `${path} has no tag "${tag}".`, fix });
  }
  const list = partOf(source, isLegacy ? ["tasks"] : [tag, "tasks"]);
  const rows = validate(Tasks, list);
  const labels = new Set(rows.map(({ id }) => id));
  const tasks = rows.map(({ id, title, status, description, details, testStrategy, dependencies, ...rest }, at) => ({
    label: id,
    title,
    position: () => list.positionOf([at]),
    isDone: DONE.test(status ?? ""),
    isManual: MANUAL.test(status ?? ""),
    brief: paragraphs(description, details, otherFields(rest)),
    accept: testStrategy,
    // "3.2" is a subtask of task 3.
    needs: dependencies
      .filter((other) => labels.has(other) || !other.startsWith(`${id}.`))
      .map((other) => (labels.has(other) ? other : other.replace(/\.\d+$/, ""))),
    rest,
  }));
  const unread = names.filter(
    (other) => other !== tag && rowsOf(other).some(({ status }) => !DONE.test(String(status))),
  );
  return {
    // Tags reuse ids, so another tag must be another goal, and with it another run.
    goal: `Carry out the Task Master tasks tagged ${tag}.`,
    tasks,
    warnings: [
      ...unknownStatuses(
        path,
        rows.map(({ status }) => status),
        [DONE, OPEN, MANUAL],
      ),
      ...ignoredOrderWarning(path, 'Tasks run by "dependencies"', tasks),
      ...warningOf(path, `Only the tag ${tag} is read. Name another as FILE#TAG. These have open tasks`, unread),
    ],
  };
}

function currentTag(path: string): string {
  const statePath = join(dirname(path), "../state.json");
  const state = existsSync(statePath) && readYaml(statePath).data;
  return isRecord(state) ? String(state.currentTag ?? "") : "";
}
