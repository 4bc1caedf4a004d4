import { listSome } from "../../../briefs/common/text.js";
import { UserError } from "../../../briefs/common/user-error.js";
import { pinRefsOf } from "../../base/git/own-refs.js";
import { refsOf } from "../../base/git/refs.js";
import type { Repository } from "../../base/git/repository.js";
import type { Ledger } from "../../base/ledger/ledger.js";
import type { RunRecord } from "../../base/ledger/records.js";
import { withLocks } from "../../base/storage/lock.js";
import { lockPathIn } from "../../base/storage/paths.js";
import { reposOf } from "./run-repositories.js";

/** Brings what an earlier release stored up to date, unless one of its controllers is still at work. */
export async function upgradeIfFree(home: Repository, ledger: Ledger): Promise<boolean> {
  if (!ledger.upgrade()) return false;
  if (ledger.isReplacement) await (await import("./lost-ledger.js")).takeOverFromLostLedger(home, ledger);
  if (ledger.runsWithOldRefs().length > 0)
    await withLocks([lockPathIn(home, "upgrade")], () => turnRefsIntoPins(home, ledger));
  return true;
}

/** For whatever changes a run itself. Reading, and asking a live controller, work on the earlier format too. */
export async function upgrade(home: Repository, ledger: Ledger): Promise<void> {
  if (await upgradeIfFree(home, ledger)) return;
  throw new UserError({
    code: "older-controller",
    problem: `An earlier release of autobuild is still driving ${listSome(ledger.liveRuns())}, and needs the ledger as it is.`,
    fix: "Wait for it to end, or stop it with `autobuild stop --all`. Then run this again.",
  });
}

/** Until a line merges, nothing else keeps the snapshot of the user's uncommitted files. */
export async function pinOrigins(home: Repository, record: RunRecord): Promise<void> {
  for (const [repo, { origin }] of await reposOf(home, record))
    if (await repo.resolve(origin.baseline)) await repo.pin(`${refsOf(record.id)}origin`, origin.baseline);
}

/** Format 1 pinned with refs, which `git push --mirror` publishes. */
async function turnRefsIntoPins(home: Repository, ledger: Ledger): Promise<void> {
  for (const id of ledger.runsWithOldRefs()) {
    const record = ledger.of(id).record();
    await pinOrigins(home, record);
    const repos = await reposOf(home, record);
    for (const [repo] of repos) await pinRefsOf(repo, id);
    // A repository that is out of reach today may be back tomorrow.
    if (repos.length > Object.keys(record.repos ?? {}).length) ledger.forgetOldRefs(id);
  }
}
