import { suggest } from "../common/suggest.js";
import { UserError } from "../common/user-error.js";
import type { Task, TaskList } from "./task.js";

const MOST_DEPENDENCIES = 1_000_000;

/** For each open task, the open tasks that it waits for. */
export function dependenciesOf({ tasks, sequences = [] }: TaskList): Map<Task, Set<Task>> {
  const waits = new Map(tasks.filter(({ isDone }) => !isDone).map((task) => [task, new Set<Task>()]));
  let total = 0;
  const add = (task: Task, earlier: Task[]): void => {
    total += earlier.length;
    refuseTooManyDependencies(total, task);
    for (const other of earlier) if (waits.has(other)) waits.get(task)?.add(other);
  };
  for (const steps of sequences) {
    let earlier: Task[] = [];
    for (const step of steps) {
      const open = step.filter((task) => waits.has(task));
      for (const task of open) add(task, earlier);
      if (open.length > 0) earlier = open;
    }
  }
  // Where a done task and an open one share a label, it means the open one.
  const labelled = new Map([...tasks, ...waits.keys()].map((task) => [task.label?.toLowerCase(), task]));
  for (const task of waits.keys()) {
    const resolve = (need: Task | string): Task =>
      typeof need === "string" ? (labelled.get(need.toLowerCase()) ?? refuseUnknown(task, need, tasks)) : need;
    add(task, (task.needs ?? []).map(resolve));
  }
  return waits;
}

/** Bounds memory: two parallel steps in a row need as many dependencies as the product of their lengths. */
export function refuseTooManyDependencies(total: number, task: Task): void {
  if (total <= MOST_DEPENDENCIES) return;
  throw new UserError({
    code: "too-many-dependencies",
    problem: `${task.position()}: The tasks have more than ${MOST_DEPENDENCIES.toLocaleString("en")} dependencies in all.`,
    fix: "Split the file, or make its parallel groups smaller.",
  });
}

function refuseUnknown(task: Task, missing: string, tasks: Task[]): never {
  const meant = suggest(
    missing,
    tasks.flatMap((other) => (other === task ? [] : (other.label ?? []))),
  );
  throw new UserError({
    code: "unknown-dependency",
    problem: `${task.position()}: "${task.label ?? task.title}" depends on "${missing}", which is not a task of the file.`,
    fix: `${meant ? `Did you mean "${meant}"? ` : ""}Add that task, or remove the dependency.`,
  });
}
