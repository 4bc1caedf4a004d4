import type PQueue from "p-queue";
import type { LineEvent } from "../../machines/line.js";
import type { Repository } from "../base/git/repository.js";
import type { Landing } from "../base/ledger/records.js";
import type { RunState } from "../base/ledger/run-state.js";
import type { Sharing, TipMove, TipObstacle } from "./ports.js";

/** What happens to a line when the tip moves. With a `step`, only if the line is still at it. */
export interface Outcome {
  id: string;
  event: LineEvent;
  step?: number;
}

/** The only writer of one repository's tip. */
export class Tip {
  /** All of a run's repositories share the `queue`, since each one's gates see the others' tips. */
  constructor(
    private readonly run: RunState,
    private readonly repo: Repository,
    private readonly queue: PQueue,
    /** Every earlier tip is an ancestor of the later ones, since nobody else can rewrite it. */
    readonly onlyGrows: boolean,
  ) {}

  /** Whatever reads the tip in order to move it does so in here, one at a time. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.queue.add(work);
  }

  /** Moves it by landings that have passed their gates. One transaction also settles their lines, so that no kill can merge a line twice. */
  async advance(
    { base, landings, outcomes }: { base: string; landings: Landing[]; outcomes: Outcome[] },
    sharing: Sharing,
    signal: AbortSignal,
  ): Promise<TipObstacle | undefined> {
    const { run } = this;
    const move: TipMove = {
      base,
      landings,
      settled: () => outcomes.map(({ id, event }) => [id, run.lineAfter(id, event) ?? run.line(id)]),
      record: (made) =>
        run.transaction(() => {
          run.addLandings(made);
          run.setTip(made.at(-1)?.commit ?? base);
          for (const { id, event, step } of outcomes) run.send(id, event, step);
        }),
    };
    await this.pin(landings.at(-1)?.commit ?? base);
    // A person may have taken a line back while its gates ran.
    if (outcomes.some(({ id, step = run.line(id).step }) => step !== run.line(id).step)) return "overtaken";
    return sharing.push(move, signal);
  }

  /** Moves it to someone else's commit, which is not gated. `alongside` joins the same transaction. */
  async adopt(commit: string, alongside?: () => void): Promise<void> {
    await this.pin(commit);
    this.run.transaction(() => {
      this.run.setTip(commit);
      alongside?.();
    });
  }

  /** Keeps it from git's garbage collection. */
  pin(commit = this.run.record.tip): Promise<void> {
    return this.repo.pin(this.run.ref("tip"), commit);
  }
}
