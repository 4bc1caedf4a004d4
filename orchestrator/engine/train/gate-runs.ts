import type { RepoContext } from "../context.js";
import type { TreeVerdict } from "../gates/check-tree.js";
import type { Rider } from "./rider.js";
import type { Stacked } from "./stack.js";

/** A gate has overrun when it has taken this many times its longest pass, and at least this share of its timeout. */
const OVERRUN_FACTOR = 4;
const OVERRUN_SHARE = 1 / 20;
const SHORTEST_OVERRUN_MS = 1_000;

/** The gates on one prefix of the train. */
export interface GateRun {
  readonly riders: Rider[];
  /** The tree, and the other repositories' tips beside it. */
  readonly key: string;
  readonly abort: AbortController;
  readonly startedAt: number;
  /** It looks into a red. */
  isBlame?: boolean;
  /** The gate that is running. */
  current?: { command: string; since: number } | undefined;
  /** Unset while it runs. `overrun` counts as red, but blames nobody. */
  verdict?: TreeVerdict | "overrun";
  /** The gate that overran. */
  overran?: string;
  /** A red has had its repeat. */
  isFinal?: boolean;
}

/** The gate runs whose trees the train may still pass through. */
export class GateRuns {
  private runs: GateRun[] = [];

  constructor(private readonly place: RepoContext) {}

  /** Starts the record of a run on a prefix, in place of any earlier one. */
  begin(cars: Stacked[]): GateRun {
    const earlier = this.forPrefixes(cars).at(-1);
    if (earlier) this.forget(earlier);
    const key = (cars.at(-1)?.tree ?? "") + this.place.run.otherTips();
    const run = {
      riders: cars.map(({ rider }) => rider),
      key,
      abort: new AbortController(),
      startedAt: this.place.run.clock.now(),
    };
    this.runs.push(run);
    return run;
  }

  forget(run: GateRun): void {
    this.runs = this.runs.filter((other) => other !== run);
  }

  /** After a red has turned out to be a flake or an outage, the other reds say nothing either. */
  forgetReds(): void {
    this.runs = this.runs.filter(({ verdict }) => typeof verdict !== "object" || !verdict.failure);
  }

  /** For each prefix, the run on that tree and those riders. Riders that have merged since are in the tip under it. */
  forPrefixes(cars: Stacked[]): (GateRun | undefined)[] {
    const otherTips = this.place.run.otherTips();
    const positions = new Map(cars.map(({ rider }, at) => [rider, at]));
    const found: (GateRun | undefined)[] = cars.map(() => undefined);
    for (const run of this.runs) {
      const riders = run.riders.filter(({ left }) => left !== "merged");
      const isPrefix = riders.every((rider) => (positions.get(rider) ?? cars.length) < riders.length);
      const last = cars[riders.length - 1];
      if (isPrefix && last && last.tree + otherTips === run.key) found[riders.length - 1] = run;
    }
    return found;
  }

  forgetOverruns(): void {
    this.runs = this.runs.filter(({ verdict }) => verdict !== "overrun");
  }

  /** Whether gates are running, or have run, on a tree with this rider. */
  hasBegun(rider: Rider): boolean {
    return this.runs.some(({ riders }) => riders.includes(rider));
  }

  /** Ends and forgets the runs whose trees the tip can no longer move to. */
  prune(): void {
    for (const run of this.runs) {
      if (!run.riders.some(({ left }) => left === "unmerged") && run.riders.some(({ left }) => !left)) continue;
      run.abort.abort();
      this.forget(run);
    }
  }

  /** Ends the runs that began before the last of these cars had joined, unless a rejected line waits for them. */
  endShorterThan(cars: Stacked[]): void {
    const lastJoined = Math.max(...cars.map(({ rider }) => rider.joinedAt));
    // After a red, shorter trees are gated on purpose.
    if (this.runs.some(({ verdict, isBlame }) => isBlame || resultOf(verdict) === "red")) return;
    for (const run of this.runs) {
      if (run.verdict || run.startedAt >= lastJoined) continue;
      if (run.riders.some(({ slow, waiter }) => slow || waiter?.patience === "result-if-begun")) continue;
      run.abort.abort();
      this.forget(run);
    }
  }

  /** Ends the runs that are far past their usual time, if there is more than one rider to be served. */
  endOverruns(riding: number): void {
    const { run: state, gates } = this.place;
    for (const run of riding > 1 ? this.runs : []) {
      const usual = run.current && gates.usualMs(run.current.command);
      if (!run.current || usual === undefined || run.verdict || run.riders.some(({ slow }) => slow)) continue;
      const limit = Math.max(OVERRUN_FACTOR * usual, OVERRUN_SHARE * state.settings.timeoutMs, SHORTEST_OVERRUN_MS);
      if (state.clock.now() - run.current.since <= limit) continue;
      run.verdict = "overrun";
      run.overran = run.current.command;
      run.abort.abort();
    }
  }
}

export function resultOf(verdict: GateRun["verdict"]): "green" | "red" | "running" {
  if (!verdict) return "running";
  return verdict === "overrun" || verdict.failure ? "red" : "green";
}
