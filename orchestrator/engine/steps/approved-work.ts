import type { LineEvent } from "../../../machines/line.js";
import type { RunState } from "../../base/ledger/run-state.js";

/** After one of these, the task may no longer be the one that the reviewer judged. */
const CHANGES_OF_TASK = new Set<LineEvent["type"]>(["tell", "edited", "mirrored"]);

/** The commit that a reviewer last approved, if the line has only been repaired since and its task is the same. */
export function approvedBeforeRepair(run: RunState, id: string): string | undefined {
  const { role, reviews, work } = run.line(id);
  const approval = reviews.findLast(({ verdict, by }) => verdict === "approve" && by !== "person");
  if (role !== "repair" || !approval) return undefined;
  const { commit } = approval;
  const isRejectedToo = reviews
    .slice(reviews.indexOf(approval))
    .some((later) => later.commit === commit && later.verdict === "reject");
  if (isRejectedToo || commit === work?.commit) return undefined;

  const changes = run.ledger.eventsOf(id).flatMap((each) => (each.type === "line" ? each : []));
  const approvedAt = changes.findLastIndex(({ event }) => event.type === "reviewed" && event.review.commit === commit);
  const since = changes.slice(approvedAt + 1);
  if (approvedAt < 0 || since.some(({ event }) => CHANGES_OF_TASK.has(event.type))) return undefined;
  const isRebuilt = since.some(({ event, role }) => event.type === "briefed" && role === "build");
  // The approving reviewer's brief was written before its session began, so it lacks any later decision.
  const judgedAt = changes[approvedAt]?.at ?? 0;
  const session = run.ledger.sessions(id).findLast((each) => each.role === "review" && each.startedAt <= judgedAt);
  const hasNewWords = run.ledger.decisions().some(({ at }) => at >= (session?.startedAt ?? 0));
  return isRebuilt || hasNewWords ? undefined : commit;
}
