import { mergeConflict } from "../../../briefs/roles/setbacks.js";
import type { Merge } from "../../base/git/merge.js";
import type { RepoContext } from "../context.js";
import { putOnTip } from "../landing/combine.js";
import type { Rider } from "./rider.js";

/** A rider with the commit of the prefix that it ends. */
export interface Stacked {
  rider: Rider;
  commit: string;
  tree: string;
}

/** Riders merged onto the tip, one on the other. */
export class Stack {
  cars: Stacked[] = [];
  private base: string | undefined;

  constructor(private readonly place: RepoContext) {}

  has(riders: Rider[]): boolean {
    const isCurrent = riders.length === 0 || this.base === this.place.run.record.tip;
    return (
      isCurrent && this.cars.length === riders.length && riders.every((rider, at) => this.cars[at]?.rider === rider)
    );
  }

  /** Whether the cars stand on the tip, and are the first of these riders. */
  begins(riders: Rider[]): boolean {
    return this.cars.length > 0 && this.has(riders.slice(0, this.cars.length));
  }

  /** Stacks riders up to the first that does not merge cleanly. That one gets a verdict, or stands aside. */
  async rebuild(riders: Rider[], signal: AbortSignal, onError: (rider: Rider, error: unknown) => void): Promise<void> {
    const base = this.place.run.record.tip;
    const changedAt = this.cars.findIndex(({ rider }, at) => rider !== riders[at]);
    const kept = base === this.base ? this.cars.slice(0, changedAt < 0 ? undefined : changedAt) : [];
    const cars = (await this.exists(kept.at(-1))) ? kept : [];
    for (const rider of riders.slice(cars.length)) {
      const car = await this.add(rider, base, cars, signal).catch((error: unknown) => onError(rider, error));
      if (!car) break;
      cars.push(car);
    }
    [this.base, this.cars] = [base, cars];
  }

  /** Nothing pins the stack between gates, so the user's `git gc --prune=now` may have removed it. It is then made again. */
  async exists(car: Stacked | undefined): Promise<boolean> {
    if (!car || (await this.place.repo.resolve(`${car.commit}^{tree}`))) return true;
    this.base = undefined;
    return false;
  }

  /** A rider's work on a commit. The landing asks too, so that no generator runs twice. */
  async merge(rider: Rider, parent: string, signal: AbortSignal): Promise<Merge> {
    const { repo } = this.place;
    const onto = await repo.treeOf(parent);
    if (rider.merged?.onto !== onto || !(await repo.resolve(`${rider.merged.tree}^{tree}`)))
      rider.merged = { onto, ...(await putOnTip(this.place, rider.work, parent, signal)) };
    return rider.merged;
  }

  private async add(rider: Rider, base: string, ahead: Stacked[], signal: AbortSignal): Promise<Stacked | undefined> {
    const { repo } = this.place;
    const { work } = rider;
    const parent = ahead.at(-1)?.commit ?? base;
    if (parent === work.baseline) return { rider, commit: work.commit, tree: await repo.treeOf(work.commit) };
    const { tree, conflicts } = await this.merge(rider, parent, signal);
    if (conflicts.length === 0)
      return {
        rider,
        tree,
        commit: await repo.commit({ tree, parents: [parent], message: `The tip with ${rider.id}` }),
      };

    // A repair starts from the tip, so it can settle only a conflict with what has merged.
    const withTip =
      ahead.length === 0 ? conflicts : work.isAhead ? [] : (await this.merge(rider, base, signal)).conflicts;
    if (withTip.length > 0) rider.verdict = { type: "bounced", setback: mergeConflict(withTip) };
    else rider.behind = ahead.map((car) => car.rider);
    return undefined;
  }
}
