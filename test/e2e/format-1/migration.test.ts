import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { tryLock } from "../../../orchestrator/base/storage/lock.js";
import { collectGarbage, pinsOf } from "../../orchestrator/git/pins-on-disk.js";
import { each } from "../fleet/fleet.js";
import { gitIn } from "../support.js";
import { unpack } from "./unpack.js";

const oldRefs = (root: string) => gitIn(root, "for-each-ref", "--format=%(refname)", "refs/autobuild");
const storedRecord = ({ db }) => JSON.parse(db.prepare("SELECT data FROM runs").all()[0].data);
const formatOf = ({ db }) => db.prepare("PRAGMA user_version").all()[0].user_version;

async function expectToOpen(repo, line: string) {
  expect((await repo.autobuild("show", line, "--json")).json).toMatchObject({ id: line });
  expect((await repo.autobuild("diff", line)).stdout).toContain(`+work on ${line}`);
  expect((await repo.autobuild("report")).stdout).toContain(repo.id);
}

describe.each([
  ["as it was left", () => {}],
  ["after git gc", (root: string) => collectGarbage((...args) => gitIn(root, ...args))],
])("a run of format 1, %s", (_, collect) => {
  test("a one-shot over uncommitted edits opens, takes a follow-up and is undone", async () => {
    const repo = unpack("one-shot");
    const stash = repo.git("rev-parse", "stash");
    collect(repo.root);
    expect(await repo.status()).toMatchObject({ run: repo.id, delivered: true });
    expect(oldRefs(repo.root)).toBe("");
    repo.git("stash", "clear");
    collect(repo.root);

    await expectToOpen(repo, "main");
    expect(repo.git("show", `${pinsOf(repo)[`${repo.id}/stash/${stash}`]}:menu.txt`)).toBe("stashed");
    expect(repo.git("show", `${pinsOf(repo)[`${repo.id}/origin`]}:notes.txt`)).toBe("PRIVATE NOTES");
    repo.useAgent({ build: "echo more >>main.txt" });
    expect((await repo.autobuild("tell", "Add more")).exitCode).toBe(0);
    expect(repo.read("main.txt")).toBe("work on main\nmore\n");
    expect((await repo.autobuild("undo")).exitCode).toBe(0);
    expect(repo.git("status", "--porcelain")).toBe(" M menu.txt\n?? notes.txt");
  });

  test("a fleet in two repositories opens, resumes with a killed session's work, and is undone", async () => {
    const repo = unpack("fleet");
    const roots = [repo.root, repo.beside("api")];
    const branch = `autobuild/${repo.id}`;
    const filesIn = (root: string) => gitIn(root, "ls-tree", "--name-only", branch).split("\n");
    expect(each(await repo.status(), "state")).toMatchObject({ merged: "merged", red: "failed", asks: "blocked" });
    expect(roots.map(oldRefs)).toEqual(["", ""]);
    roots.forEach(collect);

    for (const line of ["merged", "bump", "red", "asks"]) await expectToOpen(repo, line);
    repo.useAgent({ build: "rm -f broken; echo more >>$LINE.txt" });
    await repo.autobuild("tell", "asks", "Tea");
    expect((await repo.autobuild("tell", "red", "Mend it")).exitCode).toBe(0);
    for (const line of ["red", "asks", "killed"])
      expect(repo.git("show", `${branch}:${line}.txt`)).toBe(`work on ${line}\nmore`);
    expect((await repo.autobuild("undo")).exitCode).toBe(0);
    for (const root of roots) expect(filesIn(root)).toEqual(["autobuild.yaml", "menu.txt"]);
  });

  test("a team's run keeps its claims, and goes on", async () => {
    const repo = unpack("team");
    const remote = repo.beside("remote.git");
    const claims = oldRefs(remote);
    expect(each(await repo.status(), "reason").killed).toContain("held by Bob on laptop");
    expect(oldRefs(repo.root).split("\n")).toEqual(
      ["killed", "merged"].map((line) => `refs/autobuild/${repo.id}/team/lines/${line}`),
    );
    expect(oldRefs(remote)).toBe(claims);
    collect(repo.root);

    await expectToOpen(repo, "merged");
    repo.useAgent({ build: "echo more >>$LINE.txt" });
    await repo.autobuild("release", "killed", "--force");
    expect((await repo.autobuild("run")).exitCode).toBe(0);
    expect((await repo.autobuild("undo", "merged")).exitCode).toBe(0);
    expect(gitIn(remote, "ls-tree", "--name-only", "autobuild/plan")).toBe("autobuild.yaml\nkilled.txt\nmenu.txt");
  });
});

test("settings take their new shape in each repository, and only the old default of keep goes", async () => {
  const repo = unpack("fleet");
  repo.db.exec(`UPDATE runs SET data = json_set(data, '$.repos.api.settings.keep', json('["target/"]'))`);
  await repo.status();

  const { settings, repos } = storedRecord(repo);
  expect([settings.setup, settings.keep]).toEqual([[{ run: "true" }], undefined]);
  expect(repos.api.settings).toMatchObject({ setup: [{ run: "true" }], keep: ["target/"] });
  expect(repo.db.prepare("SELECT * FROM passes").all()).toEqual([]);
});

describe("a run's source", () => {
  test.each([
    ["a goal", {}, { kind: "goal" }, null],
    ["a file", { planPath: "/plans/menu.yaml" }, { kind: "file", path: "/plans/menu.yaml" }, "/plans/menu.yaml"],
    ["a label", { planPath: "issues:a:b" }, { kind: "tracker", tracker: "github", query: "a:b" }, "issues:a:b"],
    ["a review", { review: { base: "abc", fix: true } }, { kind: "review", base: "abc", fix: true }, null],
  ])("is stored as a field for %s, and status names it as before", async (_, fields, source, plan) => {
    const repo = unpack("one-shot");
    repo.db.prepare("UPDATE runs SET data = json_patch(data, ?)").run([JSON.stringify(fields)]);
    const lock = tryLock(repo.path(`.git/autobuild/runs/${repo.id}/controller.lock`));
    expect([(await repo.status()).plan, formatOf(repo)]).toEqual([plan, 1]);
    lock.release();

    expect((await repo.status()).plan).toBe(plan);
    const { planPath, review, ...record } = storedRecord(repo);
    expect([record.source, planPath, review]).toEqual([source, undefined, undefined]);
  });

  test("cannot be left out by a program of the earlier release", async () => {
    const repo = unpack("one-shot");
    await repo.status();
    const record = JSON.stringify({ ...storedRecord(repo), source: undefined });

    expect(() => repo.db.prepare("INSERT INTO runs VALUES ('new', '', 0, ?)").run([record])).toThrow("A newer");
  });
});

test("a line's round of feedback becomes its origin", async () => {
  const repo = unpack("fleet");
  repo.db.exec("UPDATE lines SET spec = json_set(spec, '$.round', 2) WHERE id = 'red'");
  await repo.status();

  const specs = repo.db
    .prepare("SELECT spec FROM lines")
    .all()
    .map(({ spec }) => JSON.parse(spec));
  expect(
    specs.filter(({ origin, round }) => origin ?? round).map(({ id, origin, round }) => [id, origin, round]),
  ).toEqual([["red", { kind: "feedback", round: 2 }, undefined]]);
});

test("a line whose follow-up was dropped is merged again", async () => {
  const repo = unpack("one-shot");
  const dropped = { state: "dropped", dropReason: "dropped", words: [{ text: "Add more" }] };
  repo.db.prepare("UPDATE lines SET data = json_patch(data, ?)").run([JSON.stringify(dropped)]);

  expect(each(await repo.status(), "state")).toEqual({ main: "merged" });
});

test("the refs in a repository that is out of reach become pins when it is back", async () => {
  const repo = unpack("fleet");
  renameSync(repo.beside("api"), repo.beside("away"));
  await repo.autobuild("runs");
  renameSync(repo.beside("away"), repo.beside("api"));

  await expectToOpen(repo, "bump");
  expect(oldRefs(repo.beside("api"))).toBe("");
});

test("nothing changes under a live controller of the earlier release, which can still be watched", async () => {
  const repo = unpack("fleet");
  const [refs, record] = [oldRefs(repo.root), storedRecord(repo)];
  const lock = tryLock(repo.path(`.git/autobuild/runs/${repo.id}/controller.lock`));

  await expectToOpen(repo, "red");
  expect(await repo.status()).toMatchObject({ run: repo.id });
  for (const args of [["Write another file"], ["clean", "--yes"]])
    expect((await repo.autobuild(...args, "--json")).json.error.code).toBe("older-controller");
  expect([formatOf(repo), oldRefs(repo.root), storedRecord(repo)]).toEqual([1, refs, record]);

  lock.release();
  await repo.status();
  expect([formatOf(repo), oldRefs(repo.root)]).toEqual([2, ""]);
  const saveAsBefore = repo.db.prepare(
    "INSERT INTO runs VALUES (?, '', 0, ?) ON CONFLICT DO UPDATE SET data = excluded.data",
  );
  for (const each of [record, storedRecord(repo)])
    expect(() => saveAsBefore.run([repo.id, JSON.stringify(each)])).toThrow("A newer autobuild");
});

test("commands that open the old ledger at once all succeed", async () => {
  const repo = unpack("fleet");
  const all = await Promise.all([1, 2, 3, 4].map(() => repo.autobuild("diff", "red")));

  for (const { stdout, stderr } of all) expect([stderr, stdout]).toEqual(["", expect.stringContaining("+work on red")]);
});
