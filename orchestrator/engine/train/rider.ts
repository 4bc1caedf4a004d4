import type { GatePass, LineEvent, Work } from "../../../machines/line.js";

/** What a step that waits on the train is told. */
export type TrainOutcome =
  | { kind: "green"; passes: GatePass[] }
  /** The line is to leave the train with this event. */
  | { kind: "sent-back"; event: LineEvent }
  /** The step goes on without the gates' result. */
  | { kind: "pending" };

/**
 * `result` waits for the gates. `head-start` waits only until they have had a moment. `result-if-begun` is for work that
 * is rejected, and waits only for gates that are under way or have nothing else to do.
 */
export type Patience = "result" | "head-start" | "result-if-begun";

/** One snapshot of one line, from when it has passed the checks on the diff until it merges or is sent back. */
export interface Rider {
  readonly id: string;
  readonly work: Work;
  readonly joinedAt: number;
  /** The line's step, if it is waiting on the train. */
  waiter?: { patience: Patience; resolve(outcome: TrainOutcome): void; reject(error: unknown): void } | undefined;
  /** Set once it is to leave. */
  verdict?: LineEvent | undefined;
  /** How it has left. */
  left?: "merged" | "unmerged";
  /** It conflicts with these riders' work, or is red on it, so it stands aside until they have left. */
  behind?: Rider[];
  /** Its gates ran far past their usual time. It stands aside until nothing else waits, and then gets its whole timeout. */
  slow?: "aside" | "resumed";
  /** Since when it has been approved and green. */
  readySince?: number;
  wasLeftOut?: boolean;
  /** Its last merge, which holds for as long as the tree under it is the same. */
  merged?: { onto: string; tree: string; conflicts: string[] };
}

/** The train, as a line's steps see it. */
export interface WaitsOnTrain {
  /** Puts a line's work on the train, if it is not there yet, and waits for what becomes of it. */
  outcome(id: string, work: Work, patience: Patience, signal: AbortSignal): Promise<TrainOutcome>;
}
