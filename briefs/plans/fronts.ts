import { createHash } from "node:crypto";
import type { LineSpec, Plan } from "./plan.js";

/**
 * Identifies a line's work across runs and clones. It changes when the goal, the id, the title or the acceptance does.
 */
export function lineKey(goal: string, { id, title, accept }: LineSpec): string {
  return createHash("sha256")
    .update(JSON.stringify([goal.trim(), id, title, accept]))
    .digest("hex")
    .slice(0, 20);
}

export function frontsOf({ milestones }: Pick<Plan, "milestones">): string[] {
  return [...new Set(milestones.flatMap(({ front }) => front ?? []))];
}

/** One front's part of a plan or, with none named, the part that is in no front. */
export function selectFront(plan: Plan, front: string | undefined): Plan {
  if (frontsOf(plan).length === 0) return plan;
  const fronts = new Map(plan.milestones.map((milestone) => [milestone.id, milestone.front]));
  const frontOf = ({ milestone = "" }: LineSpec): string | undefined => fronts.get(milestone);
  const others = new Map(plan.lines.filter((spec) => frontOf(spec) !== front).map((spec) => [spec.id, spec]));
  const lines = plan.lines.filter(({ id }) => !others.has(id));
  return {
    ...plan,
    milestones: plan.milestones.filter((milestone) => milestone.front === front),
    lines: lines.map((spec) => {
      const elsewhere = spec.after.flatMap((id) => others.get(id) ?? []);
      const needs = elsewhere.map((other) => ({
        line: other.id,
        front: frontOf(other),
        key: lineKey(plan.goal, other),
      }));
      return needs.length > 0 ? { ...spec, after: spec.after.filter((id) => !others.has(id)), needs } : spec;
    }),
  };
}
