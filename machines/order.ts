import type { LineSpec } from "../briefs/plans/plan.js";

type Node = Pick<LineSpec, "id" | "after">;

/** Each line after all that it depends on, and otherwise in the plan's order. The plan has no cycle. */
function dependencyOrder<Spec extends Node>(specs: Spec[]): Spec[] {
  const dependents = dependentsOf(specs);
  const unmet = new Map(specs.map((spec) => [spec.id, new Set(spec.after).size]));
  const order = specs.filter((spec) => spec.after.length === 0);
  for (const done of order) {
    for (const spec of dependents.get(done.id) ?? []) {
      const left = (unmet.get(spec.id) ?? 0) - 1;
      unmet.set(spec.id, left);
      if (left === 0) order.push(spec);
    }
  }
  return order;
}

export function dependentsOf<Spec extends Node>(specs: Spec[]): Map<string, Spec[]> {
  const dependents = new Map<string, Spec[]>(specs.map((spec) => [spec.id, []]));
  for (const spec of specs) for (const id of new Set(spec.after)) dependents.get(id)?.push(spec);
  return dependents;
}

/** For each line, the number of lines in the longest chain that starts with it. */
export function chainLengths(specs: LineSpec[]): Map<string, number> {
  const lengths = new Map(specs.map((spec) => [spec.id, 1]));
  for (const spec of dependencyOrder(specs).reverse()) {
    const through = (lengths.get(spec.id) ?? 1) + 1;
    for (const id of spec.after) lengths.set(id, Math.max(lengths.get(id) ?? 1, through));
  }
  return lengths;
}

/** The order in which ready lines are taken: longest remaining chain first, then as planned. */
export function byPriority(specs: LineSpec[]): LineSpec[] {
  const lengths = chainLengths(specs);
  return specs.toSorted((a, b) => (lengths.get(b.id) ?? 0) - (lengths.get(a.id) ?? 0));
}

/** Every line that depends on this one, directly or not. */
export function downstream(id: string, dependents: Map<string, LineSpec[]>): string[] {
  const found = new Set([id]);
  for (const each of found) for (const spec of dependents.get(each) ?? []) found.add(spec.id);
  return [...found].slice(1);
}
