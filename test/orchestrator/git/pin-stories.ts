import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { type TempRepo, tempFolder } from "../../support/temp-repo.js";
import { ALL_PINNED, collectGarbage } from "./pins-on-disk.js";
import { closeAll, open } from "./support.js";

/** What pins promise, whichever git and whichever way of storing refs `newRepo` uses. */
export function testPins(newRepo: () => TempRepo) {
  afterEach(closeAll);

  const pinNew = async (repo, name: string) => {
    const commit = await repo.commit({ tree: await repo.treeOf("HEAD"), parents: [], message: name });
    await repo.pin(`refs/autobuild/${name}`, commit);
    return commit;
  };
  const surviving = (user, commits: string[]) => {
    collectGarbage(user.git);
    expect(user.git("fsck", "--strict")).toBe("");
    const all = user.git("cat-file", "--batch-all-objects", "--batch-check");
    return commits.filter((commit) => all.includes(commit));
  };

  test("a pin outlives garbage collection, and reaches no mirror", async () => {
    const user = newRepo();
    const commits = [await pinNew(open(user), "a/one"), await pinNew(open(user), "a/two")];
    expect(surviving(user, commits)).toEqual(commits);
    expect(await open(user).pinned("refs/autobuild/a/one")).toBe(commits[0]);

    const [pushed, cloned, bundled] = [tempFolder(), tempFolder(), tempFolder()];
    user.git("init", "-q", "--bare", pushed);
    user.git("push", "-q", "--mirror", pushed);
    user.git("clone", "-q", "--mirror", `file://${user.root}`, cloned);
    user.git("bundle", "create", "-q", join(bundled, "all"), "--single-worktree", "--all");
    user.git("clone", "-q", "--mirror", join(bundled, "all"), join(bundled, "clone"));
    for (const mirror of [pushed, cloned, join(bundled, "clone")])
      expect(user.git("-C", mirror, "cat-file", "--batch-all-objects", "--batch-check")).not.toContain(commits[0]);
    expect(user.git("log", "--all", "--format=%s").split("\n")[0]).toBe("Start");
    expect(user.git("symbolic-ref", "HEAD")).toBe("refs/heads/main");
  });

  test("runs that pin and remove at once lose no pin of each other's", async () => {
    const user = newRepo();
    const [one, two, cleaner] = [open(user), open(user), open(user)];
    const pins = [...Array(10).keys()].flatMap((n) => [pinNew(one, `one/${n}`), pinNew(two, `two/${n}`)]);
    const removals = pins.slice(0, 5).map((pin) => pin.then(() => cleaner.pins.remove(["refs/autobuild/other/"])));
    const commits = await Promise.all(pins);
    await Promise.all(removals);

    expect(surviving(user, commits)).toEqual(commits);
  });

  test("what is unpinned can be collected, and the last pin takes the worktree with it", async () => {
    const user = newRepo();
    user.git("config", "core.logAllRefUpdates", "always");
    const repo = open(user);
    const [gone, kept] = [await pinNew(repo, "a/tip"), await pinNew(repo, "ab/tip")];

    await repo.pins.remove(["refs/autobuild/a/"]);
    user.git("gc", "-q", "--prune=now");
    expect(() => user.git("cat-file", "-e", gone)).toThrow();
    expect(surviving(user, [kept])).toEqual([kept]);

    await repo.pins.remove(["refs/autobuild/ab/"]);
    expect(user.git("worktree", "list").split("\n")).toHaveLength(1);
    const again = await pinNew(repo, "c/tip");
    expect(surviving(user, [kept, again])).toEqual([again]);
  });

  test("pins hold after the repository moves, and the worktree follows", async () => {
    const user = newRepo();
    const first = await pinNew(open(user), "a/one");
    await closeAll();
    const root = join(tempFolder(), "moved");
    renameSync(user.root, root);
    mkdirSync(user.root);
    const moved = { root, git: (...args: string[]) => user.git("-C", root, ...args) };
    expect(surviving(moved, [first])).toEqual([first]);

    const second = await pinNew(open(moved), "a/two");
    expect(moved.git("worktree", "list")).not.toContain(user.root);
    expect(moved.git("-C", ".git/autobuild/pinned-work", "status", "--porcelain")).toBe("");
    expect(surviving(moved, [first, second])).toEqual([first, second]);
  });

  test.each([
    ["removed", (user) => user.git("worktree", "remove", "-f", "-f", ".git/autobuild/pinned-work")],
    [
      "moved to another commit",
      (user) => user.git("-C", ".git/autobuild/pinned-work", "checkout", "-q", "--detach", "main"),
    ],
    ["unlocked", (user) => rmSync(user.path(".git/worktrees/autobuild-pins/locked"))],
    [
      "left with a lock",
      (user) =>
        user.write(
          `.git/worktrees/autobuild-pins/${existsSync(user.path(".git/reftable")) ? "reftable/tables.list" : "HEAD"}.lock`,
          "",
        ),
    ],
  ])("the next pin mends a worktree that was %s", async (_, spoil) => {
    const user = newRepo();
    const repo = open(user);
    const first = await pinNew(repo, "a/one");
    spoil(user);
    const second = await pinNew(repo, "a/two");

    expect(surviving(user, [first, second])).toEqual([first, second]);
  });

  test("each pin adds one small commit, a repeated one adds none, and a missing commit is refused", async () => {
    const user = newRepo();
    const repo = open(user);
    const first = await pinNew(repo, "a/one");
    const head = user.git("rev-parse", ALL_PINNED);
    await repo.pin("refs/autobuild/a/one", first);
    await expect(repo.pin("refs/autobuild/a/none", "1".repeat(40))).rejects.toThrow("is missing");
    const second = await pinNew(repo, "a/two");

    expect(user.git("log", "-1", "--format=%P %s", ALL_PINNED)).toBe(`${head} ${second} Pin a/two`);
  });
}
