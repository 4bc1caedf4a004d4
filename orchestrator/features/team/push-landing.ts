import type { Landing } from "../../base/ledger/records.js";
import { retryRemote } from "../../base/remote/retry-remote.js";
import type { RepoContext } from "../../engine/context.js";
import type { TipMove, TipObstacle } from "../../engine/ports.js";
import { scanOutgoing } from "../delivery/commits/outgoing.js";
import { prePush } from "../delivery/commits/pre-push.js";
import { replay } from "../delivery/commits/replay.js";
import type { Team } from "./team.js";

/** A team's tip is its branch, so a landing is made of real commits and pushed. If another clone came first, nothing happens. */
export async function pushLanding(
  place: RepoContext,
  team: Team,
  move: TipMove,
  signal: AbortSignal,
): Promise<TipObstacle | undefined> {
  const settled = move.settled();
  // A landing line whose claim is lost is claimed again, or leaves this clone. An undo would be retried for ever.
  const lost = move.landings.find(({ line, undoes }) => undoes !== undefined && !team.holds(line));
  if (lost)
    return { reason: `another clone has changed the claim on "${lost.line}"`, files: [], fix: "Undo it again." };
  const landings: Landing[] = [];
  for (const landing of move.landings) {
    const parent = landings.at(-1)?.commit ?? move.base;
    const made = await replay(place, parent, [landing], signal);
    if (made.status === "held") return made.problem;
    landings.push({ ...landing, parent, commit: made.commit });
  }
  const head = landings.at(-1)?.commit ?? move.base;
  const leak = await scanOutgoing(place, head);
  if (leak) return leak;
  await place.repo.pin(place.run.ref("landing"), head);
  const refusal = head === move.base ? undefined : await prePush(place, team.branchUpdate(head), signal);
  if (refusal) return refusal;
  const push = (): Promise<boolean> => team.push(move.base, landings, settled, () => move.record(landings));
  return (await retryRemote(place.run, push, signal)) ? undefined : "overtaken";
}
