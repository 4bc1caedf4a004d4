import { together } from "../../briefs/common/together.js";
import { isSettled } from "../../machines/line.js";
import { modeOf } from "../base/delivery-modes.js";
import type { Repository } from "../base/git/repository.js";
import { headRef } from "../base/ledger/delivery-state.js";
import type { RunLedger } from "../base/ledger/run-ledger.js";

/** Where a run's branch stands against the branch that it started from. */
export interface BranchDistance {
  base: string;
  /** Commits that only the run's branch has, and commits that only the base has. */
  ahead: number;
  behind: number;
  /** What its lines have changed, merged or not, that the base does not have yet. */
  files: string[];
}

/** Undefined for a run that has no branch of its own. */
export async function branchDistanceOf(repo: Repository, ledger: RunLedger): Promise<BranchDistance | undefined> {
  const record = ledger.record();
  const { deliver } = record.settings;
  if (!modeOf(record.settings).hasOwnBranch) return undefined;
  const base = await repo.resolve(`${record.origin.name}^{commit}`);
  const head =
    (await repo.resolve(headRef(record, deliver))) ?? record.delivered[deliver]?.commit ?? record.origin.commit;
  if (!base || !head) return undefined;
  const [counts, fork] = await together([
    repo.git(["rev-list", "--left-right", "--count", `${head}...${base}`], { allow: [128] }),
    repo.forkPoint([head, base], { mayBeMissing: true }),
  ]);
  const [ahead = 0, behind = 0] = counts.stdout.trim().split("\t").map(Number);
  const landed = fork ? await repo.changes(fork, head) : [];
  const open = ledger.lines().flatMap(({ line }) => (isSettled(line) ? [] : (line.work?.files ?? [])));
  return { base: record.origin.name, ahead, behind, files: [...new Set([...landed.map(({ path }) => path), ...open])] };
}
