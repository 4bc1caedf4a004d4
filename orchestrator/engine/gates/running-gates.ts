import type { RunState } from "../../base/ledger/run-state.js";

/** Stores which lines a run's gate jobs have, so that a wait for a gate is not shown as work. */
export class RunningGates {
  private readonly jobs = new Set<{ lines: string[] }>();

  constructor(private readonly run: RunState) {}

  async during<Result>(lines: string[], work: () => Promise<Result>): Promise<Result> {
    const job = { lines };
    this.jobs.add(job);
    this.report();
    try {
      return await work();
    } finally {
      this.jobs.delete(job);
      this.report();
    }
  }

  /** The event is only shown, so a failure to store it must not change a gate's result. */
  private report(): void {
    const lines = [...new Set([...this.jobs].flatMap((job) => job.lines))];
    this.run.emitEvenIfUnstored({ type: "gating", lines }, () => {});
  }
}
