import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { branchName } from "../../../base/git/refs.js";
import type { Repository } from "../../../base/git/repository.js";
import type { DeliveryProblem } from "../../../base/ledger/records.js";

/** Files in a worktree's git folder that name the branches which an operation will set when it ends, one to a row. */
const NAMING_FILES = {
  "rebase-merge/head-name": "rebase",
  "rebase-merge/update-refs": "rebase",
  "rebase-apply/head-name": "rebase",
  BISECT_START: "bisect",
};

/** Files that show an operation on whichever branch the worktree has checked out. */
const MARKING_FILES = {
  "rebase-apply/applying": "am",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "sequencer/todo": "cherry-pick or revert",
};

/**
 * Why a branch must not move just now. An operation that finds its branch moved cannot go on, and aborting it takes
 * the new commits off. `checkout` is where the branch is checked out, which it is not during a rebase.
 */
export async function branchInUse(
  repo: Repository,
  ref: string,
  checkout: string | undefined,
): Promise<DeliveryProblem | undefined> {
  const held = (operation: string, folder: string): DeliveryProblem => ({
    reason: `${branchName(ref)} is in the middle of a git ${operation}, in ${folder}`,
    files: [],
    fix: "Finish or abort that, then deliver again.",
  });
  const linked = join(repo.commonDir, "worktrees");
  const others = existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [];
  for (const gitDir of [repo.commonDir, ...others]) {
    for (const [file, operation] of Object.entries(NAMING_FILES)) {
      if (rowsOf(join(gitDir, file)).some((row) => row === ref || row === branchName(ref)))
        return held(operation, gitDir === repo.gitDir ? repo.root : worktreeAt(gitDir));
    }
  }
  if (!checkout || !existsSync(checkout)) return undefined;
  const { gitDir } = await repo.repositoryAt(checkout);
  const [, operation] = Object.entries(MARKING_FILES).find(([file]) => existsSync(join(gitDir, file))) ?? [];
  return operation ? held(operation, checkout) : undefined;
}

function worktreeAt(gitDir: string): string {
  const [dotGit = gitDir] = rowsOf(join(gitDir, "gitdir"));
  return dirname(resolve(gitDir, dotGit));
}

function rowsOf(path: string): string[] {
  try {
    return readFileSync(path, "utf8").split("\n");
  } catch {
    return [];
  }
}
