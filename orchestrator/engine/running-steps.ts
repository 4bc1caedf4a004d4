import { together } from "../../briefs/common/together.js";

interface Step {
  abort: AbortController;
  done: Promise<unknown>;
}

/** The lines' steps that are under way, and the lines for which none may start just now. */
export class RunningSteps {
  private readonly steps = new Map<string, Step>();
  /** Lines that a request or a verdict is being applied to, with how many of those. */
  private readonly paused = new Map<string, number>();
  /** Lines that a person has handed to others, which this controller must not take back. */
  private readonly released = new Set<string>();
  private readonly listeners = new Set<(ids: string[]) => void>();

  constructor(private readonly stop: AbortSignal) {
    stop.addEventListener("abort", () => {
      for (const { abort } of this.steps.values()) abort.abort(stop.reason);
    });
  }

  get size(): number {
    return this.steps.size;
  }

  /** The lines that the scheduler must pass over. */
  get unavailable(): Set<string> {
    return new Set([...this.paused.keys(), ...this.released, ...this.steps.keys()]);
  }

  isFree(id: string): boolean {
    return !this.paused.has(id) && !this.steps.has(id);
  }

  /** `work` must not fail. `onEnd` is called once its line is free again. */
  start(id: string, work: (signal: AbortSignal) => Promise<unknown>, onEnd: () => void): void {
    const abort = new AbortController();
    // A listener may stop the run in the middle of the turn that starts this step.
    if (this.stop.aborted) abort.abort(this.stop.reason);
    const done = work(abort.signal).finally(() => {
      this.steps.delete(id);
      onEnd();
    });
    this.steps.set(id, { abort, done });
  }

  /** Ends these lines' steps, keeping their work, and starts no other until `work` is done. */
  async pause<Result>(ids: string[], work: () => Result): Promise<Awaited<Result>> {
    for (const id of ids) this.paused.set(id, (this.paused.get(id) ?? 0) + 1);
    try {
      const steps = ids.flatMap((id) => this.steps.get(id) ?? []);
      for (const { abort } of steps) abort.abort();
      await together(steps.map(({ done }) => done));
      return await work();
    } finally {
      for (const id of ids) {
        const others = (this.paused.get(id) ?? 0) - 1;
        if (others > 0) this.paused.set(id, others);
        else this.paused.delete(id);
      }
      for (const listener of this.listeners) listener(ids);
    }
  }

  /** `listener` hears of the lines of each pause that ends. */
  onResume(listener: (ids: string[]) => void): void {
    this.listeners.add(listener);
  }

  isLeftAlone(id: string): boolean {
    return this.released.has(id);
  }

  leaveAlone(id: string): void {
    this.released.add(id);
  }
}
