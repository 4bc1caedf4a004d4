import { lineKey } from "../../../briefs/plans/fronts.js";
import { isRemoved, isSettled, type Line } from "../../../machines/line.js";
import type { Landing } from "../../base/ledger/records.js";
import type { RepoContext } from "../../engine/context.js";
import type { Claim } from "./claim.js";

/** Makes this clone's copy of a line what the team says that it is. What its own plan says of the line still holds. */
export function mirror(
  place: RepoContext,
  id: string,
  { holder, line, key, landings = [] }: Pick<Claim, "line"> & Partial<Claim>,
): void {
  const { run } = place;
  const local = run.line(id);
  const isEdited = key !== undefined && key !== lineKey(run.record.plan.goal, run.spec(id));
  const localState = isEdited && local.block?.kind === "edited" ? "merged" : local.state;
  const isKnown = isSettled(line) && localState === line.state && local.work?.commit === line.work?.commit;
  run.transaction(() => {
    addLandings(place, landings);
    if (isKnown || (isRemoved(local) && line.state !== "merged")) return;
    run.send(id, { type: "mirrored", line: holder ? heldElsewhere(line) : free(line) });
    if (isRemoved(line) && local.state === "waiting") run.send(id, { type: "retry" });
    if (isEdited && !isRemoved(local)) run.send(id, { type: "edited" });
  });
}

/** Records another clone's landings, so that `diff` and `undo` work on the line here too. */
function addLandings({ run, health }: RepoContext, landings: Landing[]): void {
  const known = new Set(landings.length > 0 ? run.ledger.landings().map(({ commit }) => commit) : []);
  for (const landing of landings.filter(({ commit }) => !known.has(commit))) {
    // Positions are each clone's own. An undo takes a line's landings back from the latest on.
    const undoes =
      landing.undoes === undefined
        ? undefined
        : (run.ledger.landingsInEffect().findLast(([, { line }]) => line === landing.line)?.[0] ?? -1);
    run.addLandings([{ ...landing, undoes }]);
    health.noteGreen();
  }
}

/** A line that another clone holds keeps its paths and resources from this clone's lines only while its holder is at work on it. */
function heldElsewhere(line: Line): Line {
  const stuck =
    line.state === "failed" ? `failed: ${line.setbacks.at(-1)?.reason}` : line.block && `blocked: ${line.block.reason}`;
  return { ...line, state: "claimed", holding: !stuck, block: undefined, stuck };
}

/** Whoever next claims a free line goes on from the step that it was at. */
function free(line: Line): Line {
  const isAtRest = isSettled(line) || line.block?.kind === "question" || line.block?.kind === "edited";
  return isAtRest
    ? line
    : {
        ...line,
        state: "waiting",
        holding: false,
        block: undefined,
        ...(line.state === "failed" && { used: { build: 0, repair: 0 } }),
      };
}
