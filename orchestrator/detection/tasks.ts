import picomatch from "picomatch";
import { readMakeTargets, type Target } from "./makefile.js";
import { readPackageJson } from "./package-json.js";
import type { RootFiles } from "./root-files.js";
import { simpleCommands } from "./simple-commands.js";
import { doesNothing, isUnfitForGate } from "./unfit-commands.js";

/** Commands by what they check. `test` is last, since it is usually the slowest. */
export interface Checks {
  types?: string | undefined;
  lint?: string | undefined;
  test?: string | undefined;
}

/** A package script or a make target. */
interface Task {
  body: string;
  /** Keys of what it may call; most are no task. */
  calls: string[];
}

type Family = "script" | "make";

/** The usual names for each kind of check, best first. */
const NAMES: Record<keyof Checks, string[]> = {
  types: ["typecheck", "type-check", "check-types", "check:types", "types:check", "test:types", "tsc", "build"],
  lint: ["lint", "lint:check", "lint:ci", "check"],
  test: ["test", "test:unit", "test-unit", "test:ci", "test:run", "tests", "unit"],
};

const SCRIPT_CALL = /\b(?:npm:|(?:npm|pnpm|yarn|bun|node(?= --run)) +(?:(?:-\S+|run|run-script) +)*)([\w:.*/-]+)/g;
const SCRIPT_LIST = /\b(?:run-[sp]|npm-run-all2?) (.*)/g;
const MAKE_CALL = /\bmake (.*)/g;

/** Of a project's scripts or targets, the name of one per kind that is fit to be a gate, and that no other one runs. */
export function chooseTasks(project: RootFiles, family: Family): Checks {
  const tasks = tasksOf(readPackageJson(project).scripts, readMakeTargets(project));
  const chosen: Checks = {};
  const covered = new Set<Task>();
  for (const kind of ["test", "lint", "types"] as const) {
    for (const name of NAMES[kind]) {
      const task = tasks.get(`${family} ${name}`);
      if (!task) continue;
      if (covered.has(task)) break;
      const reached = reachedFrom(task, tasks);
      if (reached.some(({ body }) => isUnfitForGate(body)) || reached.every(({ body }) => doesNothing(body))) continue;
      // Hooks do not make up for a placeholder: it still exits 1.
      if (task.body.includes("no test specified")) continue;
      chosen[kind] = name;
      for (const other of reached) covered.add(other);
      break;
    }
  }
  return chosen;
}

/** The bodies of the tasks that a shell text may run. Its name is enough, since any tool may be the one to call it. */
export function tasksRunBy(shell: string, scripts: Record<string, string>, targets: Map<string, Target>): string[] {
  const tasks = tasksOf(scripts, targets);
  const [first] = [...targets.keys()].filter((name) => !name.startsWith("."));
  const implicit = [...targets.keys()].filter((name) => name === first || name.includes("%"));
  const words: string[] = shell.match(/[\w:./-]+/g) ?? [];
  const calls = [
    ...callsIn(shell, Object.keys(scripts)),
    ...words.map((word) => `script ${word}`),
    ...(words.includes("make") ? [...words, ...implicit].map((name) => `make ${name}`) : []),
  ];
  return reachedFrom({ body: "", calls }, tasks).map(({ body }) => body);
}

function reachedFrom(start: Task, tasks: Map<string, Task>): Task[] {
  const reached = new Set([start]);
  for (const { calls } of reached) {
    for (const key of calls) reached.add(tasks.get(key) ?? start);
  }
  return [...reached];
}

function tasksOf(scripts: Record<string, string>, targets: Map<string, Target>): Map<string, Task> {
  const names = Object.keys(scripts);
  const tasks = new Map<string, Task>();
  for (const [name, body] of Object.entries(scripts)) {
    tasks.set(`script ${name}`, { body, calls: [`script pre${name}`, `script post${name}`, ...callsIn(body, names)] });
  }
  for (const [name, { prerequisites, recipe }] of targets) {
    const calls = [...prerequisites.map((other) => `make ${other}`), ...callsIn(recipe, names)];
    tasks.set(`make ${name}`, { body: recipe, calls });
  }
  return tasks;
}

function callsIn(body: string, scripts: string[]): string[] {
  const commands = simpleCommands(body).filter((command) => !doesNothing(command));
  const named = (call: RegExp): string[] =>
    commands.flatMap((command) => [...command.matchAll(call)].flatMap(([, list]) => list?.match(/[^\s"']+/g) ?? []));
  const called = [...named(SCRIPT_CALL), ...named(SCRIPT_LIST)].flatMap((pattern) => scriptsMatching(pattern, scripts));
  return [...called.map((name) => `script ${name}`), ...named(MAKE_CALL).map((name) => `make ${name}`)];
}

/** Script runners treat ":" in a pattern as a glob treats "/". */
function scriptsMatching(pattern: string, scripts: string[]): string[] {
  if (!/[*{]/.test(pattern)) return [pattern];
  const matches = picomatch(pattern.replaceAll(":", "/"));
  return scripts.filter((name) => matches(name.replaceAll(":", "/")));
}
