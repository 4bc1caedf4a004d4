import { expect, test } from "vitest";
import { collectGarbage, pinsOf } from "../../orchestrator/git/pins-on-disk.js";
import { tempFolder } from "../../support/temp-repo.js";
import { workspace } from "../../support/workspace.js";

test("a mirror push publishes no uncommitted file, stash or rejected attempt, and git gc loses none", async () => {
  const repo = workspace({ "menu.txt": "soup\n" });
  repo.configure({ verify: ["false"], attempts: 1 });
  repo.useAgent({ build: "echo REJECTED >work.txt" });
  repo.write("menu.txt", "STASHED\n");
  repo.git("stash");
  const stash = repo.git("rev-parse", "stash");
  repo.write("notes.txt", "UNCOMMITTED\n");
  const { run } = (await repo.autobuild("Do some work", "--json")).json;
  repo.git("stash", "clear");
  await repo.autobuild("clean", "--yes");
  collectGarbage(repo.git);

  const mirror = tempFolder();
  repo.git("init", "-q", "--bare", mirror);
  repo.git("push", "-q", "--mirror", mirror);
  expect(repo.git("-C", mirror, "cat-file", "--batch-all-objects", "--batch")).not.toMatch(
    /REJECTED|STASHED|UNCOMMITTED/,
  );
  expect((await repo.autobuild("diff")).stdout).toContain("+REJECTED");
  expect(repo.git("show", `${pinsOf(repo)[`${run}/stash/${stash}`]}:menu.txt`)).toBe("STASHED");

  await repo.autobuild("clean", "--yes", "--run", run, "--force");
  collectGarbage(repo.git);
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toMatch(/REJECTED|STASHED|UNCOMMITTED/);
});

test("clean keeps a run that holds a stash entry which vanished", async () => {
  const repo = workspace({ "menu.txt": "soup\n" });
  repo.write("menu.txt", "stew\n");
  repo.git("stash");
  const stash = repo.git("rev-parse", "stash");
  repo.useAgent({ build: "mark building; await dropped; echo 1 >one.txt" });
  const first = repo.start(["Write one file"]);
  await repo.marked("building");
  repo.git("stash", "drop");
  repo.mark("dropped");
  await first.done;
  repo.useAgent({ build: "echo 2 >two.txt" });
  await repo.autobuild("Write another file");

  await repo.autobuild("clean", "--yes");
  collectGarbage(repo.git);

  repo.git("stash", "store", stash);
  expect(repo.git("show", "stash:menu.txt")).toBe("stew");
});

test("clean keeps the only copy of a new file that an ignore rule hid", async () => {
  const repo = workspace({ ".gitignore": "lib/\n" });
  repo.useAgent({ build: "echo 1 >one.txt; mkdir -p lib; echo HIDDEN >lib/util.js" });
  const { run } = (await repo.autobuild("Write one file", "--json")).json;
  repo.useAgent({ build: "echo 2 >two.txt" });
  await repo.autobuild("Write another file");

  const { kept } = (await repo.autobuild("clean", "--yes", "--json")).json;
  collectGarbage(repo.git);

  expect(kept).toContainEqual(expect.objectContaining({ name: run, why: expect.stringContaining("ignored files") }));
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).toContain("HIDDEN");
});
