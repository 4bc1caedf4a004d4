import { statSync, utimesSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { WorkingTree } from "../../../orchestrator/base/git/working-tree.js";
import { avoidRacyIndex } from "../../../orchestrator/work/worktrees/racy-index.js";
import { tempRepo } from "../../support/temp-repo.js";

const SECOND = 1_700_000_000;

test.each([
  ["has only begun", SECOND * 1000, SECOND - 1],
  ["is over", (SECOND + 2) * 1000, SECOND],
])("when a checkout's second %s, git comes to trust its files, and still sees an edit", async (_, now, dated) => {
  const user = tempRepo({ "a.txt": "old\n" });
  const files = new WorkingTree(user.root, user.path(".git"), user.path(".git/index"));
  utimesSync(user.path("a.txt"), SECOND, SECOND);
  user.git("update-index", "--refresh");
  utimesSync(files.index, SECOND, SECOND);
  const clock = vi.spyOn(Date, "now").mockReturnValue(now);
  onTestFinished(() => clock.mockRestore());

  await avoidRacyIndex(files);

  expect(statSync(user.path("a.txt")).mtimeMs).toBe(dated * 1000);
  expect(statSync(files.index).mtimeMs).toBeGreaterThan((SECOND + 1) * 1000);
  expect((await files.scan()).changed).toEqual([]);
  user.write("a.txt", "new\n");
  expect((await files.scan()).changed).toEqual(["a.txt"]);
});
