import { chmodSync, readlinkSync, renameSync, rmSync, statSync } from "node:fs";
import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { snapshotCheckout } from "../../../../orchestrator/base/git/checkout.js";
import { closeAll, commitAside, executable, link } from "../../git/support.js";
import { disk, MENU, story } from "./support.js";

afterEach(closeAll);

const COFFEE = MENU.replace("tea", "coffee");

test("work is merged around an uncommitted edit, as the preview said, and git's state is untouched", async () => {
  const work = { menu: COFFEE, old: null, plain: "2", 'docs/résumé "v2".md': "new" };
  const { user, repo, deliver, preview } = story({ menu: MENU, old: "old", plain: "1" }, work);
  user.write("menu", MENU.replace("soup", "stew"));
  const before = { files: disk(user.root), git: user.gitState() };
  const changes = [
    { path: 'docs/résumé "v2".md', action: "add" },
    { path: "menu", action: "merge" },
    { path: "old", action: "delete" },
    { path: "plain", action: "change" },
  ];

  expect(await preview()).toEqual(changes);
  expect(disk(user.root)).toEqual(before.files);
  expect(await deliver()).toEqual({ status: "delivered", changes, tree: (await snapshotCheckout(repo)).tree });
  expect(user.read("menu")).toBe("stew\nbread\nsalad\ncoffee\n");
  expect(user.gitState()).toEqual(before.git);
  const pinned = user.read(".git/autobuild/pins/files").trim();
  expect(user.git("show", `${pinned}^:menu`, `${pinned}:plain`)).toBe("stew\nbread\nsalad\ntea\n2");
});

test("an edit follows a file that the user renamed", async () => {
  const { user, deliver } = story({ menu: MENU }, { menu: COFFEE });
  renameSync(user.path("menu"), user.path("card"));
  expect((await deliver()).changes).toEqual([{ path: "card", action: "merge" }]);
  expect([user.read("card"), user.exists("menu")]).toEqual([COFFEE, false]);
});

test("a delivered file that the user deleted stays deleted", async () => {
  const { user, target, deliver } = story({}, { first: "1" });
  await deliver();
  rmSync(user.path("first"));
  await deliver({ base: target, target: commitAside(user, target, { second: "2" }) });
  expect(Object.keys(disk(user.root))).toEqual(["second"]);
});

test("undo removes the folders that it empties, and no other", async () => {
  const { user, deliver, undo } = story({}, { "a/b/c": "1", "kept/d": "2" });
  await deliver();
  user.write("kept/mine", "3");
  await undo();
  expect(Object.keys(disk(user.root))).toEqual(["kept/", "kept/mine"]);
});

test("a file that the agent added though it is ignored can be changed again, and undone", async () => {
  const { user, base, target, deliver } = story({ ".gitignore": "dist/\n" }, { "dist/menu": MENU });
  await deliver();
  const next = commitAside(user, target, { "dist/menu": COFFEE });
  await deliver({ base: target, target: next });
  expect(user.read("dist/menu")).toBe(COFFEE);
  await deliver({ base: next, target: base });
  expect(user.exists("dist")).toBe(false);
});

test("the user's edit to a delivered file that is now ignored survives the next delivery", async () => {
  const { user, target, deliver } = story({}, { menu: MENU });
  await deliver();
  user.write(".gitignore", "menu\n");
  user.write("menu", MENU.replace("soup", "stew"));
  await deliver({ base: target, target: commitAside(user, target, { menu: COFFEE }) });
  expect(user.read("menu")).toBe("stew\nbread\nsalad\ncoffee\n");
});

test("a rename by case alone is delivered", async () => {
  const { user, deliver } = story({ "Docs/Menu": MENU }, { "Docs/Menu": null, "docs/menu": MENU });
  user.git("config", "core.ignoreCase", "true");
  await deliver();
  expect(Object.keys(disk(user.root))).toEqual(["docs/", "docs/menu"]);
});

describe("contents", () => {
  test("line endings and ident follow the attributes that the delivery itself brings or removes", async () => {
    const { user, deliver } = story(
      { ".gitattributes": "*.bat eol=crlf\n", "was/.gitattributes": "* eol=crlf\n" },
      {
        "deep/run.bat": "a\n",
        "now/.gitattributes": "*.txt eol=crlf ident\n",
        "now/a.txt": "$Id$\n",
        "was/.gitattributes": null,
        "was/b.txt": "b\n",
      },
    );
    await deliver();
    expect([user.read("deep/run.bat"), user.read("was/b.txt")]).toEqual(["a\r\n", "b\n"]);
    expect(user.read("now/a.txt")).toMatch(/^\$Id: [0-9a-f]{40} \$\r\n$/);
  });

  test("under core.autocrlf, an edit with CRLF merges and keeps its line endings", async () => {
    const { user, deliver } = story({ menu: MENU }, { menu: COFFEE });
    user.git("config", "core.autocrlf", "true");
    user.write("menu", "stew\r\nbread\r\nsalad\r\ntea\r\n");
    await deliver();
    expect(user.read("menu")).toBe("stew\r\nbread\r\nsalad\r\ncoffee\r\n");
  });

  test("a smudge filter runs, though its script is named from the top of the checkout", async () => {
    const files = { ".gitattributes": "menu filter=shout\n", "shout.sh": "tr a-z A-Z\n", menu: MENU };
    const { user, deliver } = story(files, { menu: COFFEE });
    user.git("config", "filter.shout.smudge", "sh shout.sh");
    user.git("config", "filter.shout.clean", "tr A-Z a-z");
    user.write("menu", "STEW\nBREAD\nSALAD\nTEA\n");
    await deliver();
    expect(user.read("menu")).toBe("STEW\nBREAD\nSALAD\nCOFFEE\n");
  });
});

describe("modes", () => {
  test("a replaced file keeps its permissions, and a new one obeys the umask", async () => {
    const work = { secret: "2", script: executable("1"), tool: executable("1"), "new/file": "1" };
    const { user, deliver, undo } = story({ secret: "1", script: "1" }, work);
    chmodSync(user.path("secret"), 0o600);
    chmodSync(user.path("script"), 0o604);
    const umask = process.umask(0o026);
    // Git is started from shells that keep their umask. A changed environment gets new ones.
    process.env.NEW_UMASK = "1";
    onTestFinished(() => {
      process.umask(umask);
      delete process.env.NEW_UMASK;
    });
    await deliver();
    expect(disk(user.root)).toEqual({
      secret: "600 2",
      script: "705 1",
      tool: "751 1",
      "new/": "751",
      "new/file": "640 1",
    });
    await undo();
    expect(disk(user.root)).toEqual({ secret: "600 1", script: "604 1" });
  });

  test("without core.fileMode, the bit on disk is kept and is no edit", async () => {
    const { user, deliver, undo } = story({ a: "1" }, { a: "2", tool: executable("1") });
    user.git("config", "core.fileMode", "false");
    chmodSync(user.path("a"), 0o755);
    const before = disk(user.root);
    await deliver();
    expect(statSync(user.path("a")).mode & 0o777).toBe(0o755);
    await undo();
    expect(disk(user.root)).toEqual(before);
  });

  test("without core.symlinks, a link is a plain file, and can be undone", async () => {
    const { user, deliver, undo } = story({}, { latest: link("v2") });
    user.git("config", "core.symlinks", "false");
    await deliver();
    expect(user.read("latest")).toBe("v2");
    await undo();
    expect(disk(user.root)).toEqual({});
  });

  test("a symlink is replaced, not written through", async () => {
    const { user, base, target, deliver } = story({ "real/a": "1" }, { alias: link("real") });
    await deliver();
    expect(readlinkSync(user.path("alias"))).toBe("real");
    await deliver({ base: target, target: commitAside(user, base, { "alias/a": "2" }) });
    expect([user.read("real/a"), user.read("alias/a")]).toEqual(["1", "2"]);
  });
});

describe("markers", () => {
  test("a conflict is held, until markers are asked for", async () => {
    const { user, repo, deliver, held } = story({ menu: MENU }, { menu: COFFEE, other: "1" });
    user.git("config", "merge.conflictStyle", "diff3");
    user.write("menu", Buffer.from(MENU.replace("tea", "maté"), "latin1"));
    const why = "you and autobuild wrote different things here";
    expect(await held()).toEqual({ menu: why });

    expect(await deliver({ markers: true })).toEqual({
      status: "delivered",
      changes: [
        { path: "menu", action: "conflict", why },
        { path: "other", action: "add" },
      ],
      tree: (await snapshotCheckout(repo)).tree,
    });
    expect(disk(user.root).menu).toContain(
      "<<<<<<< yours\nmaté\n||||||| base\ntea\n=======\ncoffee\n>>>>>>> autobuild\n",
    );
  });

  test.each([
    ["\0theirs", "you and autobuild both changed this binary file"],
    [null, "one side changed it and the other deleted it"],
    [link("elsewhere"), "it is a different kind of file on each side"],
  ])("what markers cannot show stays held: %j", async (theirs, why) => {
    const { user, held } = story({ menu: MENU }, { menu: theirs });
    user.write("menu", COFFEE);
    expect(await held({ markers: true })).toEqual({ menu: why });
  });
});
