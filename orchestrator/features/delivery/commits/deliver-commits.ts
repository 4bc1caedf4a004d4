import type { DeliveryMode } from "../../../../briefs/settings/settings.js";
import { headRef, isDelivered, targetRef } from "../../../base/ledger/delivery-state.js";
import type { DeliveryProblem } from "../../../base/ledger/records.js";
import type { RepoContext } from "../../../engine/context.js";
import type { Move } from "./move-branch.js";
import { nextCommits } from "./next-commits.js";
import { replay } from "./replay.js";

/** How often to start again because someone else moved the branch in the meantime. */
const TRIES = 5;

/** `overtaken`: someone else moved the branch first. Its `problem` is reported if that happens at every try. */
export type MoveResult = { status: "moved" } | { status: "overtaken" | "held"; problem: DeliveryProblem };

/** The steps in which delivery differs from one kind of branch to another, in the order of one try. */
export interface BranchSteps {
  fetch?(ref: string): Promise<void>;
  /** Why no commit should be made yet. */
  beforeCommits?(ref: string): Promise<DeliveryProblem | undefined>;
  /** Why the branch may not move. It is reported in place of any trouble with the commits. */
  afterCommits?(): Promise<DeliveryProblem | undefined>;
  /** Why these commits may not go on the branch. */
  beforeMove?(move: Move): Promise<DeliveryProblem | undefined>;
  /** `covered` is how many landings the branch has before the move. */
  move(move: Move, covered: number): Promise<MoveResult>;
  /** Runs once the delivery is on record. */
  afterMove(move: Move): Promise<void> | void;
}

/** Makes one commit per undelivered landing, on top of whatever the branch has by now, and moves the branch to them. */
export async function deliverCommits(
  place: RepoContext,
  mode: DeliveryMode,
  steps: BranchSteps,
  signal: AbortSignal,
): Promise<DeliveryProblem | undefined> {
  const { run } = place;
  const ref = targetRef(run.record, mode);
  for (let round = 1; ; round++) {
    await steps.fetch?.(ref);
    await recordInterrupted(place, mode);
    if (isDelivered(run.record)) return undefined;
    const tooEarly = await steps.beforeCommits?.(ref);
    if (tooEarly) return tooEarly;

    const { head, start, covered, pending, landings } = await nextCommits(place, mode);
    const made = await replay(place, start, pending, signal);
    const obstacle = await steps.afterCommits?.();
    if (obstacle) return obstacle;
    if (made.status === "held") return made.problem;
    const move = { ref, from: head, to: made.commit };
    const refusal = await steps.beforeMove?.(move);
    if (refusal) return refusal;

    const delivery = { mode, commit: made.commit, landings };
    run.update({ delivering: delivery });
    const result = await steps.move(move, covered);
    if (result.status === "moved") {
      run.markDelivered(delivery);
      return void (await steps.afterMove(move));
    }
    if (result.status === "held" || round === TRIES) return result.problem;
  }
}

/** A kill may have come between moving the branch and recording it. */
async function recordInterrupted({ run, repo }: RepoContext, mode: DeliveryMode): Promise<void> {
  const { delivering } = run.record;
  if (delivering?.mode !== mode) return;
  if (await repo.isAncestor(delivering.commit, headRef(run.record, mode), { mayBeMissing: true }))
    run.markDelivered(delivering);
}
