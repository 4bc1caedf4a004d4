import { basename } from "node:path";
import { listSome } from "../../../../briefs/common/text.js";
import { together } from "../../../../briefs/common/together.js";
import { isSettled } from "../../../../machines/line.js";
import { modeOf } from "../../../base/delivery-modes.js";
import { refsOf } from "../../../base/git/refs.js";
import type { Repository } from "../../../base/git/repository.js";
import { headRef, isAllDelivered } from "../../../base/ledger/delivery-state.js";
import { placesOf } from "../../../base/ledger/places.js";
import type { RunRecord } from "../../../base/ledger/records.js";
import { isSamePlan, onlyJudges } from "../../../base/ledger/source.js";
import { lineKeysIn } from "../../../base/trailers.js";
import { lookAtBranches } from "../../../views/branch-fate.js";
import { ignoredWorkOf } from "../../../work/worktrees/ignored-work.js";
import { reposOf } from "../run-repositories.js";
import type { CleanContext } from "./clean-context.js";
import type { KeepReason } from "./leftover.js";

/** Why `clean` should keep a run that no controller drives, if it should. The strongest reason comes first. */
export async function whyKeepRun(
  { repo, ledger }: CleanContext,
  record: RunRecord,
  runs: RunRecord[],
): Promise<KeepReason | undefined> {
  const { id, source, checkout, front } = record;
  const run = ledger.of(id);
  // All that a plain review holds is a copy of the user's own work.
  if (onlyJudges(record.source)) return undefined;

  const unmerged = run
    .lines()
    .filter(({ line }) => !isSettled(line) || (line.state === "dropped" && Boolean(line.work?.files.length)));
  if (unmerged.length > 0) {
    const ids = unmerged.map(({ spec }) => spec.id);
    return { why: `not merged: ${listSome(ids, 3)}`, yieldsTo: "force" };
  }
  if (!isAllDelivered(record) || placesOf(record).some(([, place]) => place.delivering))
    return { why: "merged work is not delivered", yieldsTo: "force" };
  if ((await lookAtBranches(repo, run, "")).record)
    return { why: "its branch has lost delivered work", yieldsTo: "force" };
  if (run.eventsOf().some((event) => event.type === "notice" && event.code === "stash-saved"))
    return { why: "it holds a stash entry that vanished", yieldsTo: "force" };

  for (const [each, place] of front === undefined ? [] : await reposOf(repo, record)) {
    if (!(await hasReachedBase(each, place)))
      return { why: `its branch has not reached ${place.origin.name}`, yieldsTo: "force" };
  }

  for (const [each] of await reposOf(repo, record)) {
    if (await hasIgnoredWork(each, id, run.lineIds()))
      return { why: "it has ignored files that were not delivered", yieldsTo: "name" };
  }

  const ofItsPlan = runs.filter(
    (other) => isSamePlan(other.source, source) && other.checkout === checkout && other.front === front,
  );
  // The base has a front's commits by now, and their trailers say what is done.
  const isKnownByTrailers = front !== undefined && modeOf(record.settings).makesCommits;
  if (ofItsPlan[0]?.id === id && !isKnownByTrailers)
    return { why: "without it, its plan might be built anew", yieldsTo: "name" };
  if (record.landings > 0 && ledger.latest(checkout) === id)
    return { why: "undo and tell need the latest run", yieldsTo: "name" };
  return undefined;
}

/** Each attempt takes over the ignored files of the one before, so a line's last attempt has them all. */
async function hasIgnoredWork(repo: Repository, run: string, lines: string[]): Promise<boolean> {
  for (const folder of lines.map((line) => `${refsOf(run)}lines/${line}/`)) {
    const steps = repo.pins.names(folder).map((name) => Number.parseInt(basename(name), 10));
    if (await ignoredWorkOf(repo, folder + Math.max(0, ...steps))) return true;
  }
  return false;
}

/** Whether the base has the branch's work. It is judged by the lines' trailers, so that a squash or a rebase counts too. */
async function hasReachedBase(repo: Repository, place: RunRecord): Promise<boolean> {
  const { deliver } = place.settings;
  if (!modeOf(place.settings).hasOwnBranch || place.landings === 0) return true;
  const base = await repo.resolve(`${place.origin.name}^{commit}`);
  const head =
    (await repo.resolve(headRef(place))) ?? (await repo.resolve(place.delivered[deliver]?.commit ?? place.tip));
  if (!base || !head) return false;
  const [missing, present] = await together([lineKeysIn(repo, [head, `^${base}`]), lineKeysIn(repo, [base])]);
  return [...missing].every((key) => present.has(key));
}
