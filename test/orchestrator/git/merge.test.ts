import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { merge } from "../../../orchestrator/base/git/merge.js";
import { tempRepo } from "../../support/temp-repo.js";
import { applyEdits, difference, edit, START } from "./random-edits.js";
import { closeAll, commitAside, type Edits, filesOf, open, realMerge } from "./support.js";

afterEach(closeAll);

async function merged(start: Edits, ours: Edits, theirs: Edits, user = tempRepo(null)) {
  const base = commitAside(user, undefined, start);
  const repo = open(user);
  const result = await merge(repo, {
    base,
    ours: commitAside(user, base, ours),
    theirs: commitAside(user, base, theirs),
  });
  return { ...result, files: await filesOf(repo, result.tree) };
}

test("a merge agrees with `git merge`, whatever the two sides did", async () => {
  const user = tempRepo(null);
  const repo = open(user);
  const base = commitAside(user, undefined, START);
  const side = (edits, who: string) => commitAside(user, base, difference(START, applyEdits(START, edits, who)));
  const edits = fc.array(edit, { minLength: 1, maxLength: 4 });
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(edits, edits, async (ourEdits, theirEdits) => {
      const [ours, theirs] = [side(ourEdits, "we"), side(theirEdits, "they")];
      const { tree, conflicts } = await merge(repo, { base, ours, theirs });
      const oracle = realMerge(user, ours, theirs);
      outcomes.add(oracle ? "clean" : "conflict");
      expect(conflicts.length === 0).toBe(oracle !== undefined);
      if (oracle) expect(execFileSync("git", ["write-tree"], { cwd: oracle }).toString().trim()).toBe(tree);
    }),
    { seed: 7, numRuns: 15 },
  );
  expect(outcomes).toEqual(new Set(["clean", "conflict"]));
});

test("the base that is named is used, not the one in history", async () => {
  const user = tempRepo({ "old.txt": "old\n" });
  const before = user.git("rev-parse", "HEAD");
  const added = user.commit({ "added.txt": "added\n" });
  const later = user.commit({ "later.txt": "later\n" });
  const repo = open(user);
  const { tree } = await merge(repo, { base: added, ours: later, theirs: before });
  expect(await filesOf(repo, tree)).toEqual({ "old.txt": "old\n", "later.txt": "later\n" });
});

test("an untracked .gitattributes in the checkout cannot hide a conflict", async () => {
  const user = tempRepo(null);
  user.write(".gitattributes", "* merge=union\n");
  const { conflicts, details } = await merged({ a: "1\n" }, { a: "2\n" }, { a: "3\n" }, user);
  expect(conflicts).toEqual(["a"]);
  expect(details.kinds.get("a")).toEqual(["contents"]);
});

test("our side's attributes count, also for a file that both sides add", async () => {
  const { files } = await merged({ "d/.gitattributes": "log merge=union\n" }, { "d/log": "1\n" }, { "d/log": "2\n" });
  expect(files["d/log"]).toBe("1\n2\n");
});

test("their side cannot bring the attributes that would let it through", async () => {
  const theirs = { a: "3\n", ".gitattributes": "a merge=union\n" };
  expect((await merged({ a: "1\n" }, { a: "2\n" }, theirs)).conflicts).toEqual(["a"]);
});

test("a folder that was split in two is a conflict, though no file is", async () => {
  const split = { "d/a": null, "d/b": null, "x/a": "a\n", "y/b": "b\n" };
  expect((await merged({ "d/a": "a\n", "d/b": "b\n" }, split, { "d/c": "c\n" })).conflicts).toEqual(["d"]);
});
