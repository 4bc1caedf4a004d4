import { type Line, unmergedWork } from "../../../machines/line.js";
import type { RepoContext } from "../../engine/context.js";
import { scanOutgoing } from "../delivery/commits/outgoing.js";
import type { Claim } from "./claim.js";

/** As much of a line and its notes as may leave this machine. */
export async function publishableLine(
  place: RepoContext,
  id: string,
  line: Line,
): Promise<Pick<Claim, "line" | "notes">> {
  // Merged work goes out on the branch, not with its claim.
  const work = unmergedWork(line);
  const leak = work && (await scanOutgoing(place, work.commit));
  if (leak) place.run.warn("not-published", `The work on ${id} was not published: ${leak.reason}.`);
  const shared: Line = leak ? { ...line, work: undefined, verified: undefined, next: "build" } : line;
  return {
    // A person's words are stored as they typed them.
    line: { ...shared, words: await place.secrets.scrub(line.words), attempt: undefined },
    notes: await place.executor.readNotes(id),
  };
}
