import type { LineSpec, Milestone } from "../briefs/plans/plan.js";
import { newLine } from "./line.js";
import { byPriority, dependentsOf } from "./order.js";
import { schedule } from "./scheduler.js";

/** Bounds the ready lines that the scheduler is shown, summed over the waves. A plan of 500 lines never meets it. */
const MOST_OFFERS = 250_000;

export interface Forecast {
  /** When each line starts, counting from 1. */
  waves: Map<string, number>;
  /** Some wave had jobs to spare, and more ready lines than were looked at. The run may be quicker. */
  isCautious: boolean;
}

/** A line or, with no `spec`, the end of a milestone. */
interface Node {
  id: string;
  after: string[];
  spec?: LineSpec;
}

/** The order in which the scheduler starts lines, if all take equally long and none fails. `after` names only `specs`. */
export function forecast(specs: LineSpec[], milestones: Milestone[], jobs: number): Forecast {
  const frontOf = new Map(milestones.map(({ id, front }) => [id, front]));
  // Each front is a run of its own, with its own jobs and paths.
  const queues = new Map<string | undefined, ReadyLines>();
  const ranks = new Map(byPriority(specs).map(({ id }, rank) => [id, rank]));
  const nodes = withMilestones(specs, milestones);
  const dependents = dependentsOf(nodes);
  const unmet = new Map(nodes.map(({ id, after }) => [id, new Set(after).size]));

  const finish = (id: string): void => {
    for (const node of dependents.get(id) ?? []) {
      const left = (unmet.get(node.id) ?? 0) - 1;
      unmet.set(node.id, left);
      if (left === 0) freed.push(node);
    }
  };
  const freed = nodes.filter(({ after }) => after.length === 0);
  const lookahead = Math.max(2 * jobs, Math.floor(MOST_OFFERS / specs.length));
  const waves = new Map<string, number>();
  for (let wave = 1; freed.length > 0 || [...queues.values()].some(({ size }) => size > 0); wave++) {
    for (const { id, spec } of freed) {
      if (!spec) {
        finish(id);
        continue;
      }
      const front = frontOf.get(spec.milestone ?? "");
      const queue = queues.get(front) ?? new ReadyLines(jobs, lookahead);
      queues.set(front, queue);
      queue.add(spec, ranks.get(id) ?? 0);
    }
    freed.length = 0;
    for (const id of [...queues.values()].flatMap((queue) => queue.takeWave())) {
      waves.set(id, wave);
      finish(id);
    }
  }
  return { waves, isCautious: [...queues.values()].some(({ isCautious }) => isCautious) };
}

/** Each milestone ends in a node that comes after its lines, and before those of its front's next milestone. */
function withMilestones(specs: LineSpec[], milestones: Milestone[]): Node[] {
  const lastOfFront = new Map<string | undefined, string[]>();
  const ends = new Map(
    milestones.map(({ id, front }) => {
      const earlier = lastOfFront.get(front) ?? [];
      lastOfFront.set(front, [`/${id}`]);
      return [id, { earlier, end: { id: `/${id}`, after: [...earlier] } }];
    }),
  );
  const lines = specs.map((spec) => {
    const milestone = ends.get(spec.milestone ?? "");
    milestone?.end.after.push(spec.id);
    return { id: spec.id, after: [...spec.after, ...(milestone?.earlier ?? [])], spec };
  });
  return [...lines, ...[...ends.values()].map(({ end }) => end)];
}

/** The lines of one run that wait only for a job, paths or a resource. Only these go to the scheduler, for speed. */
class ReadyLines {
  isCautious = false;
  /** By priority. */
  private readonly ready: { spec: LineSpec; rank: number }[] = [];

  constructor(
    private readonly jobs: number,
    private readonly lookahead: number,
  ) {}

  get size(): number {
    return this.ready.length;
  }

  add(spec: LineSpec, rank: number): void {
    let [low, high] = [0, this.ready.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.ready[middle]?.rank ?? 0) < rank) low = middle + 1;
      else high = middle;
    }
    this.ready.splice(low, 0, { spec: { ...spec, after: [], needs: [] }, rank });
  }

  takeWave(): string[] {
    const offered = this.ready.slice(0, this.lookahead);
    const line = newLine();
    const started = schedule({
      specs: offered.map(({ spec }) => spec),
      lines: new Map(offered.map(({ spec }) => [spec.id, line])),
      milestones: [],
      approved: [],
      jobs: this.jobs,
      working: new Set(),
      isTipRed: false,
    });
    this.isCautious ||= started.length < this.jobs && offered.length < this.size;
    const taken = new Set(started);
    this.ready.splice(0, offered.length, ...offered.filter(({ spec }) => !taken.has(spec.id)));
    return started;
  }
}
