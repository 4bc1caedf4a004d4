import { listSome } from "../../../../briefs/common/text.js";
import { shortId } from "../../../base/format.js";
import type { DeliveryProblem } from "../../../base/ledger/records.js";
import type { RepoContext } from "../../../engine/context.js";
import { leaksIn } from "../../../engine/evidence/inspect.js";

/** Scans every commit that a push of `commit` would publish, the user's own unpushed ones too. */
export async function scanOutgoing(place: RepoContext, commit: string): Promise<DeliveryProblem | undefined> {
  const { repo } = place;
  const { stdout } = await repo.git(["rev-list", "--parents", commit, "--not", "--remotes", "--"]);
  for (const row of stdout.split("\n").filter(Boolean)) {
    const [each = "", ...parents] = row.split(" ");
    // A merge adds nothing that its parents do not have, and those are on the list or published.
    if (parents.length > 1) continue;
    const leaks = await leaksIn(place, parents[0] ?? (await repo.emptyTree()), each);
    if (leaks.length === 0) continue;
    const fix = "Take it out of that commit, or start from a base that does not have it.";
    return { reason: `the commit ${shortId(each)} would publish a secret: ${listSome(leaks)}`, files: [], fix };
  }
  return undefined;
}
