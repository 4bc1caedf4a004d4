import { basename } from "node:path";
import { UserError } from "../common/user-error.js";
import type { LineSpec, Plan } from "../plans/plan.js";
import { checkPlanRules, refuseTooManyLines } from "../plans/plan-rules.js";
import { id as safeId } from "../reading/fields.js";
import { dependenciesOf } from "./dependencies.js";
import { idsOf, keepKnownIds } from "./ids.js";
import type { Task, TaskList } from "./task.js";
import { oneRow, paragraphs } from "./task-text.js";

const MANUAL_MARK = /\(manual[^()]*\)|\[manual[^[\]]*\](?!\()/i;
const CYCLE_FIX = "Remove one of these dependencies, or move a task below what it depends on.";

/** The open tasks as a plan. `known` are the lines of its run so far, if it has one. */
export function toPlan(list: TaskList, path: string, known: LineSpec[] = []): Plan {
  const open = list.tasks.filter(({ isDone }) => !isDone);
  refuseTooManyLines(open.length, () => path);
  const ids = idsOf(list.tasks);
  keepKnownIds(ids, known);
  const phaseIds = idsOf([...new Set(list.tasks.flatMap(({ phase }) => phase ?? []))]);
  const waits = dependenciesOf(list);
  const agreed = new Map(known.map(({ id, accept }) => [id, new Set(accept)]));

  const lineOf = (task: Task): LineSpec => {
    const id = checkedId(ids.get(task), task);
    const accept = task.accept.filter(({ text, isMet }) => !isMet || agreed.get(id)?.has(text));
    return {
      id,
      title: oneRow(task.title) || id,
      ...(task.brief && { brief: task.brief }),
      accept: accept.map(({ text }) => text),
      owns: [],
      after: [...(waits.get(task) ?? [])].flatMap((other) => ids.get(other) ?? []),
      verify: [],
      uses: [],
      mutations: [],
      ...(task.phase && { milestone: checkedId(phaseIds.get(task.phase), task) }),
      ...(task.rigor && { rigor: task.rigor }),
      ...((task.isManual || MANUAL_MARK.test(task.title)) && { manual: true }),
    };
  };
  const phases = [...new Set(open.flatMap(({ phase }) => phase ?? []))];
  const name = basename(path);
  const plan: Plan = {
    goal: list.goal?.trim() || `Carry out the tasks in ${name}.`,
    context: paragraphs(
      list.context,
      `The lines come from ${name}. Do not edit it, tick its boxes or change a status in it: autobuild records what is done.`,
    ),
    milestones: phases.map((phase) => ({
      id: phaseIds.get(phase) ?? "",
      checkpoint: false,
      ...(phase.front && { front: phase.front }),
    })),
    lines: open.map(lineOf),
  };
  const positionOf = ([part, index]: readonly PropertyKey[]): string => {
    const task = part === "lines" ? open[Number(index)] : open.find(({ phase }) => phase === phases[Number(index)]);
    return task?.position() ?? path;
  };
  checkPlanRules(plan, positionOf, CYCLE_FIX);
  return plan;
}

function checkedId(id: string | undefined, task: Task): string {
  const { data, error } = safeId.safeParse(id);
  if (data !== undefined) return data;
  const problem = `${task.position()}: ${JSON.stringify(id)} cannot be an id.`;
  throw new UserError({ code: "invalid-value", problem, fix: error?.issues[0]?.message ?? "" });
}
