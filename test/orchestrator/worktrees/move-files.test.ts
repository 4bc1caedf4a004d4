import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { WorkingTree } from "../../../orchestrator/base/git/working-tree.js";
import { moveFiles } from "../../../orchestrator/work/worktrees/move-files.js";
import { tempFolder, tempRepo } from "../../support/temp-repo.js";
import { applyEdits, difference, edit, START } from "../git/random-edits.js";
import { closeAll, commitAside, open } from "../git/support.js";

afterEach(closeAll);

test("from any tree to any other, the files and the index end up exactly as the tree says", async () => {
  const user = tempRepo(null);
  const repo = open(user);
  let at = commitAside(user, undefined, START);
  const base = at;
  const files = new WorkingTree(tempFolder(), repo.gitDir, join(tempFolder(), "index"));
  await files.git(["read-tree", "--reset", "-u", base]);
  const git = vi.spyOn(files, "git");

  await fc.assert(
    fc.asyncProperty(fc.array(edit, { maxLength: 3 }), async (edits) => {
      const next = commitAside(user, base, difference(START, applyEdits(START, edits, "we")));

      expect(await moveFiles(files, next, await repo.changes(at, next))).toBe(true);

      at = next;
      expect(await files.writeTree([])).toBe(await repo.treeOf(next));
      expect(await files.scan()).toMatchObject({ changed: [], untracked: [] });
      expect(await files.untrackedFolders()).toEqual([]);
    }),
    { seed: 3, numRuns: 80, endOnFailure: true },
  );
  const commands = git.mock.calls.flatMap(([args]) => args);
  expect(commands).toEqual(expect.arrayContaining(["restore", "read-tree"]));
});
