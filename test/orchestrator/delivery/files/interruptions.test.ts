import {
  appendFileSync,
  chmodSync,
  closeSync,
  cpSync,
  existsSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { deliverFiles, recoverFiles } from "../../../../orchestrator/delivery/files/deliver-files.js";
import { tempFolder } from "../../../support/temp-repo.js";
import { closeAll, executable, link, open } from "../../git/support.js";
import { disk, journalOf, story } from "./support.js";

type Listener = (call: string, path: string) => void;

// The file system is real. A listener is called just before each change to it, with the path that changes.
const spy = vi.hoisted(() => ({ listener: undefined as Listener | undefined, isListening: false }));
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  const pathAt = {
    writeFile: 0,
    mkdir: 0,
    rmdir: 0,
    rm: 0,
    unlink: 0,
    chmod: 0,
    access: 0,
    rename: 1,
    link: 1,
    symlink: 1,
    copyFile: 1,
  };
  const watched = Object.entries(pathAt).map(([call, at]) => [
    `${call}Sync`,
    (...args: unknown[]) => {
      if (spy.listener && !spy.isListening) {
        spy.isListening = true;
        try {
          spy.listener(call, String(args[at]));
        } finally {
          spy.isListening = false;
        }
      }
      return fs[`${call}Sync`](...args);
    },
  ]);
  return { ...fs, ...Object.fromEntries(watched) };
});

afterEach(() => {
  spy.listener = undefined;
  return closeAll();
});

function once(matches: (call: string, path: string) => boolean, act: () => void) {
  spy.listener = (call, path) => {
    if (!matches(call, path)) return;
    spy.listener = undefined;
    act();
  };
}

function fail(code: string): never {
  throw Object.assign(new Error(code), { code });
}

/** Every kind of step. `a` is the first file written, and `z/last` the last. */
function busyStory() {
  const told = story(
    { a: "old", "gone/x": "x", "swap/y": "y", flip: "f", "z/last": "old" },
    { a: executable("new"), "gone/x": null, swap: link("a"), "flip/in": "in", "z/last": "new" },
  );
  chmodSync(told.user.path("gone"), 0o700);
  const isLastCopy = (call: string, path: string) => call === "copyFile" && dirname(path) === told.user.path("z");
  return { ...told, isLastCopy, before: disk(told.user.root) };
}

/** What a kill at this instant would leave: the working files and the journal. */
function imageOf(root: string) {
  const image = tempFolder();
  const filter = (path: string) => !/\/\.git\/(?!autobuild)/.test(path);
  cpSync(root, image, { recursive: true, verbatimSymlinks: true, filter });
  return image;
}

async function recover(root: string) {
  const journal = journalOf(root);
  const target = await recoverFiles(open({ root }), journal);
  const left = existsSync(dirname(journal.file)) ? readdirSync(dirname(journal.file)) : [];
  expect(left.filter((name) => name.startsWith("journal"))).toEqual(target ? ["journal"] : []);
  return { target, files: disk(root) };
}

const conflictsOf = ({ changes }) => changes.filter(({ action }) => action === "conflict");

describe("a save during the delivery", () => {
  const saves = {
    "in place": (file: string) => writeFileSync(file, "mine"),
    "by renaming": (file: string) => {
      writeFileSync(`${file}~`, "mine");
      renameSync(`${file}~`, file);
    },
  };
  test.each(Object.entries(saves))("%s survives, and all else is taken back", async (_, save) => {
    const { user, deliver, before, isLastCopy } = busyStory();
    once(isLastCopy, () => save(user.path("z/last")));
    const outcome = await deliver();
    expect(outcome.status).toBe("held");
    expect(conflictsOf(outcome)).toEqual([
      { path: "z/last", action: "conflict", why: "you changed it during the delivery" },
    ]);
    expect(disk(user.root)).toEqual({ ...before, "z/last": expect.stringMatching(/ mine$/) });
  });

  test("through a file that was already open survives, though it came after the rename", async () => {
    const { user, deliver, before, isLastCopy } = busyStory();
    const descriptor = openSync(user.path("a"), "a");
    once(isLastCopy, () => writeSync(descriptor, " and mine"));
    expect((await deliver()).status).toBe("held");
    closeSync(descriptor);
    expect(disk(user.root)).toEqual({ ...before, a: `${before.a} and mine` });
  });

  test.each(["added", "deleted"])("of a file that was to be %s survives", async (name) => {
    const { user, deliver, journal } = story({ deleted: "old" }, { deleted: null, added: "new" });
    once(
      (_, path) => path === journal.file,
      () => user.write(name, "mine"),
    );
    expect((await deliver()).status).toBe("held");
    expect(user.read(name)).toBe("mine");
  });

  test("that turns a folder into a symlink is not written through", async () => {
    const { user, deliver, journal } = story({ "d/a": "1" }, { "d/new": "2" });
    const elsewhere = tempFolder();
    once(
      (_, path) => path === journal.file,
      () => {
        rmSync(user.path("d"), { recursive: true });
        symlinkSync(elsewhere, user.path("d"));
      },
    );
    expect((await deliver()).status).toBe("held");
    expect(disk(elsewhere)).toEqual({});
  });
});

describe("a disk that refuses", () => {
  test("when it fills up at the last file, everything is taken back without needing space", async () => {
    const { user, held, isLastCopy } = busyStory();
    let isFull = false;
    spy.listener = (call, path) => {
      if (isLastCopy(call, path)) {
        isFull = true;
        writeFileSync(path, "ne");
      }
      if (isFull && call === "copyFile") fail("ENOSPC");
    };
    expect(await held()).toEqual({ "z/last": "it cannot be written (ENOSPC)" });
    expect(user.git("status", "--porcelain")).toBe("");
  });

  test("an unwritable folder is found before anything is written", async () => {
    const { user, held } = busyStory();
    // Permissions do not bind root, so the refusal is played.
    once(
      (call, path) => call === "access" && path === user.path("z"),
      () => fail("EACCES"),
    );
    expect(await held()).toEqual({ "z/last": "it cannot be written (EACCES)" });
  });

  test("without hard links, a delivery is still taken back", async () => {
    const { held, isLastCopy } = busyStory();
    spy.listener = (call, path) => {
      if (call === "link") fail("EXDEV");
      if (isLastCopy(call, path)) fail("EACCES");
    };
    expect(await held()).toEqual({ "z/last": "it cannot be written (EACCES)" });
  });
});

describe("after a kill", () => {
  async function imagesOfDelivery({ user, repo, base, target, journal }, also?: Listener) {
    const images: string[] = [];
    spy.listener = (call, path) => {
      also?.(call, path);
      if (call !== "access" && path.startsWith(user.root)) images.push(imageOf(user.root));
    };
    await deliverFiles(repo, { base, target, journal });
    spy.listener = undefined;
    return images;
  }

  test("at any instant, recovery leaves all of the delivery or none, and no stray file", async () => {
    const told = busyStory();
    const images = await imagesOfDelivery(told);
    const after = disk(told.user.root);
    const targets = new Set();
    for (const image of images) {
      const { target, files } = await recover(image);
      expect(files).toEqual(target ? after : told.before);
      targets.add(target);
    }
    expect(targets).toEqual(new Set([undefined, told.target]));
  });

  test("at any instant of a delivery that is taken back, recovery ends with the user's files", async () => {
    const told = busyStory();
    const saved = { ...told.before, "z/last": `${told.before["z/last"]} and mine` };
    const images = await imagesOfDelivery(told, (call, path) => {
      if (told.isLastCopy(call, path)) appendFileSync(told.user.path("z/last"), " and mine");
    });
    const afterTheSave = images.filter((image) => disk(image)["z/last"] === saved["z/last"]);
    expect(afterTheSave.length).toBeGreaterThan(20);
    for (const image of afterTheSave) expect(await recover(image)).toEqual({ target: undefined, files: saved });
  });

  async function killedBeforeTheLastFile() {
    const told = busyStory();
    let image = "";
    once(told.isLastCopy, () => {
      image = imageOf(told.user.root);
    });
    await told.deliver();
    return { ...told, image, after: disk(told.user.root) };
  }

  test("an edit to a file that was already written is kept, and the rest is finished", async () => {
    const { image, target, after } = await killedBeforeTheLastFile();
    appendFileSync(join(image, "a"), " and mine");
    expect(await recover(image)).toEqual({ target, files: { ...after, a: `${after.a} and mine` } });
  });

  test("an edit to a file still to be written takes back the others, except where they were edited too", async () => {
    const { image, before, after } = await killedBeforeTheLastFile();
    for (const name of ["a", "z/last"]) appendFileSync(join(image, name), "!");
    const files = { ...before, a: `${after.a}!`, "z/last": `${before["z/last"]}!` };
    expect(await recover(image)).toEqual({ target: undefined, files });
  });

  test("no new delivery starts over one that was not recovered", async () => {
    const { image, repo, base, target } = await killedBeforeTheLastFile();
    await expect(deliverFiles(repo, { base, target, journal: journalOf(image) })).rejects.toThrow("recovered first");
  });

  test("a completed delivery is reported, and not written again", async () => {
    const { user, repo, base, target, journal } = busyStory();
    await deliverFiles(repo, { base, target, journal });
    user.write("z/last", "old");
    rmSync(user.path("flip"), { recursive: true });
    const files = disk(user.root);
    expect(await recover(user.root)).toEqual({ target, files });
  });
});
