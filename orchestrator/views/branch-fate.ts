import { existsSync } from "node:fs";
import { listSome } from "../../briefs/common/text.js";
import { hasLocalBranch, modeOf } from "../base/delivery-modes.js";
import { branchName } from "../base/git/refs.js";
import type { Repository } from "../base/git/repository.js";
import { targetRef } from "../base/ledger/delivery-state.js";
import { changedInPlace, placesOf } from "../base/ledger/places.js";
import type { RunRecord } from "../base/ledger/records.js";
import type { RunLedger } from "../base/ledger/run-ledger.js";
import { lostWork } from "../base/lost-work.js";

/** `merged`: the checkout's HEAD has all of it, whether or not the branch is still there. */
export type BranchFate = "open" | "merged" | "deleted";

/**
 * What the user has done with the delivered branches, which the ledger cannot know. `record` is set when one of them has
 * lost work, and then stands in for the stored one.
 */
export async function lookAtBranches(
  home: Repository,
  ledger: RunLedger,
  selector: string,
): Promise<{ record: RunRecord | undefined; fate: BranchFate | undefined }> {
  const stored = ledger.record();
  let record: RunRecord | undefined;
  for (const [name, place] of placesOf(stored)) {
    const { deliver: mode } = place.settings;
    const last = place.delivered[mode];
    if (
      !last ||
      !modeOf(place.settings).makesCommits ||
      place.held ||
      (name !== undefined && !existsSync(place.checkout))
    )
      continue;
    const lost = await lostWork(
      name === undefined ? home : await home.repositoryAt(place.checkout),
      ledger.in(name),
      place,
    );
    if (lost.length === 0) continue;
    const lines = listSome([...new Set(lost.map(({ line, title }) => line || title))]);
    const held = {
      reason: `${branchName(targetRef(place, mode))} no longer has what was delivered for ${lines}`,
      files: [],
      fix: `\`autobuild${selector} deliver\` brings it back, and \`autobuild${selector} undo\` gives it up.`,
      isPartial: true,
    };
    const delivered = { ...place.delivered, [mode]: { ...last, isIncomplete: true } };
    record = changedInPlace(record ?? stored, name, { delivered, held });
  }
  return { record, fate: await branchFateOf(home, stored) };
}

/** Whether the run's local branch has been merged or deleted. It costs one call of git, or two. */
async function branchFateOf(repo: Repository, record: RunRecord): Promise<BranchFate | undefined> {
  const last = record.delivered[record.settings.deliver]?.commit;
  if (!hasLocalBranch(record.settings) || !last) return undefined;
  const ref = targetRef(record);
  const { exitCode } = await repo.git(["merge-base", "--is-ancestor", ref, "HEAD"], { allow: [1, 128] });
  if (exitCode !== 128) return exitCode === 0 ? "merged" : "open";
  // It is HEAD that is missing, on a branch with no commit yet.
  if (await repo.resolve(ref)) return "open";
  return (await repo.isAncestor(last, "HEAD", { mayBeMissing: true })) ? "merged" : "deleted";
}
