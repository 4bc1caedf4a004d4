// A hook that first sees work after it has landed, and formats it, changes the branch but not the tip. The next line
// to edit such a file would conflict.
import { together } from "../../../../briefs/common/together.js";
import { editTree } from "../../../base/git/edit-tree.js";
import type { Change } from "../../../base/git/repository.js";
import type { Landing } from "../../../base/ledger/records.js";
import type { RepoContext } from "../../../engine/context.js";

/** Remembers how the hook changed `tree` into `mended`. */
export async function noteHookEdits({ run, repo }: RepoContext, tree: string, mended: string): Promise<void> {
  const reverts = tree === mended ? [] : await repo.changes(mended, tree);
  if (reverts.length === 0) return;
  const byPath = new Map([...(run.record.hookReverts ?? []), ...reverts].map((change) => [change.path, change]));
  run.update({ hookReverts: [...byPath.values()] });
}

/** `head`, with the files that these landings change as they were before a hook edited them. The hook will run again. */
export async function withoutHookEdits({ run, repo }: RepoContext, head: string, landings: Landing[]): Promise<string> {
  const { hookReverts } = run.record;
  if (!hookReverts) return head;
  const changed = await together(landings.map(({ parent, commit }) => repo.changedPaths(parent, commit)));
  const touched = new Set(changed.flat());
  const reverts: Change[] = [];
  for (const revert of hookReverts.filter(({ path }) => touched.has(path))) {
    // The hook's edit stays if the user has changed the file since, or if the tip has taken that edit in.
    const [onBranch, onTip] = await together(
      [head, landings[0]?.parent].map((commit) => repo.resolve(`${commit}:${revert.path}`)),
    );
    if (onBranch && onBranch === revert.before?.oid && onBranch !== onTip) reverts.push(revert);
  }
  return reverts.length > 0 ? editTree(repo, head, reverts) : head;
}
