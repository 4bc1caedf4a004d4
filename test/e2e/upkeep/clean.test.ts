import { spawn } from "node:child_process";
import { cpSync, existsSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pinsOf } from "../../orchestrator/git/pins-on-disk.js";
import { tempRepo } from "../../support/temp-repo.js";
import { fleet, line, WRITE } from "../fleet/fleet.js";
import { cafe, gitIn, isRunning, MENU, PAUSE, SERVE } from "../support.js";

const NOTE_SLOT = 'pwd >>"$T/slots"';
const refs = (repo) => Object.keys(pinsOf(repo)).join("\n");
const names = (list) => list.map(({ kind, name }) => `${kind} ${name}`);

test("without a terminal it only lists; --yes frees slots and older runs, and undo still works", async () => {
  const repo = cafe({ files: { ".gitignore": "big\n" }, build: `${NOTE_SLOT}; echo "$AUTOBUILD_RUN" >>log.txt` });
  const older = (await repo.serve()).json.run;
  repo.useAgent({ build: `${SERVE}; head -c 2000000 /dev/zero >big` });
  const latest = (await repo.serve()).json.run;
  const [slot] = repo.noted("slots");
  // An entry of the user's that `git worktree prune` would take.
  repo.git("worktree", "add", "-q", "--detach", join(repo.shared, "mine"));
  rmSync(join(repo.shared, "mine"), { recursive: true });
  const before = repo.gitState();

  const listed = await repo.autobuild("clean");
  expect(listed.stdout).toMatch(/agent-1 +2(\.\d+)? MB.*Nothing was removed/s);
  expect(existsSync(slot)).toBe(true);

  const { json } = await repo.autobuild("clean", "--yes", "--json");
  expect(names(json.taken)).toEqual(["slot agent-1", `logs ${latest}`, `run ${older}`]);
  expect([existsSync(slot), readdirSync(repo.path(".git/worktrees"))]).toEqual([false, ["autobuild-pins", "mine"]]);
  expect(refs(repo)).not.toContain(older);
  expect(repo.gitState()).toEqual(before);
  repo.git("gc", "-q", "--prune=now");
  expect([(await repo.autobuild("undo")).exitCode, repo.read("menu.txt")]).toEqual([0, MENU]);
});

test("a finished plan is not built again after clean, and its branch outlives its run", async () => {
  const repo = fleet();
  const plan = { lines: [line("a")] };
  const { run } = (await repo.run(plan)).json;
  await repo.autobuild("Another goal");
  await repo.autobuild("clean", "--yes");

  expect((await repo.run(plan)).exitCode).toBe(0);
  expect(repo.sessions()).toEqual(["build a 1", "build main 1"]);

  await repo.autobuild("clean", "--run", run, "--yes");
  expect(refs(repo)).not.toContain(run);
  expect(repo.filesOn()).toContain("a.txt");
});

test("unmerged work and a claimed slot go only by name and with --force", async () => {
  const repo = fleet();
  const { run } = (await repo.run({ lines: [line("a", { manual: true })] })).json;
  const { worktree } = (await repo.autobuild("claim", "a", "--json")).json;
  writeFileSync(join(worktree, "mine.txt"), "mine");

  for (const args of [[], ["--run", run], ["agent-1"]])
    expect((await repo.autobuild("clean", "--yes", "--json", ...args)).json.taken).toEqual([]);
  expect((await repo.autobuild("clean", "--yes", "--force")).exitCode).toBe(2);
  expect(existsSync(join(worktree, "mine.txt"))).toBe(true);

  await repo.autobuild("clean", "--yes", "--force", "--run", run);
  expect([existsSync(worktree), refs(repo), (await repo.status()).run]).toEqual([false, "", null]);
});

test("a run whose delivery is held is kept", async () => {
  const repo = cafe({ build: `${SERVE}; echo mine >"$CHECKOUT/menu.txt"` });
  await repo.serve();
  const { json } = await repo.autobuild("clean", "--yes", "--json");
  expect(json.kept).toMatchObject([{ kind: "run", why: "merged work is not delivered" }]);
});

test("a live run is left alone, even with --force", async () => {
  const repo = cafe({ build: `${PAUSE}; ${SERVE}` });
  const running = repo.serve();
  await repo.marked("building");

  const { json } = await repo.autobuild("clean", "--yes", "--json", "--force", "--run", (await repo.status()).run);

  expect([json.taken, json.kept.map(({ why }) => why)]).toEqual([[], ["it is in use", "it is live"]]);
  repo.mark("go");
  expect((await running).exitCode).toBe(0);
});

test.each([
  ["in place", false],
  ["after the repository has moved", true],
])("a killed session is ended, saved and torn down %s, and the user's own agent lives", async (_, isMoved) => {
  const repo = fleet();
  repo.configure({ rigor: "express", teardown: ['ls >"$T/torn-down"'] });
  repo.useAgent({ build: `trap '' HUP; ${NOTE_SLOT}; echo $$ >"$T/pid"; ${WRITE}; ${PAUSE}` });
  const killed = repo.start(["Do the work"]);
  await repo.marked("building");
  killed.child.kill("SIGKILL");
  await killed.done;
  const own = spawn(join(repo.bin, "agent"), [], { env: repo.env, cwd: repo.noted("slots")[0] });
  onTestFinished(() => void own.kill());
  const cwd = isMoved ? `${repo.root}-moved` : repo.root;
  renameSync(repo.root, cwd);

  await repo.start(["clean", "--yes"], { cwd }).done;

  const [slot] = repo.noted("slots");
  expect([isRunning(repo.noted("pid")[0]), isRunning(String(own.pid))]).toEqual([false, true]);
  expect(repo.noted("torn-down")).toContain("main.txt");
  expect([existsSync(slot), existsSync(dirname(dirname(slot)))]).toEqual([false, !isMoved]);
  expect(gitIn(cwd, "worktree", "list")).not.toContain("agent-");
  repo.useAgent({});
  expect((await repo.start(["run"], { cwd }).done).exitCode).toBe(0);
  expect(existsSync(join(cwd, "main.txt"))).toBe(true);
});

test("a copy of the repository leaves the original's slots alone", async () => {
  const repo = cafe({ build: `${NOTE_SLOT}; ${SERVE}` });
  await repo.serve();
  cpSync(repo.root, `${repo.root}-copy`, { recursive: true });

  expect((await repo.autobuild("clean", "--yes", "-C", `${repo.root}-copy`)).exitCode).toBe(0);

  const [slot] = repo.noted("slots");
  expect(gitIn(slot, "rev-parse", "--show-toplevel")).toBe(slot);
  expect(repo.git("worktree", "list")).toContain(slot);
});

test("a sibling checkout's entry goes with its slot, and nothing that a link or a pointer leads to", async () => {
  const repo = cafe({ build: `${NOTE_SLOT}; ${SERVE}` });
  await repo.serve();
  const [slot] = repo.noted("slots");
  const other = tempRepo();
  other.git("worktree", "add", "-q", "--detach", join(slot, "../sibling"));
  other.git("worktree", "add", "-q", "--detach", join(repo.shared, "theirs"));
  cpSync(join(repo.shared, "theirs"), join(slot, "../copied"), { recursive: true });
  symlinkSync(join(repo.shared, "theirs"), join(slot, "../link"));
  rmSync(slot, { recursive: true });
  symlinkSync(other.root, slot);

  await repo.autobuild("clean", "--yes");

  expect([existsSync(dirname(slot)), readdirSync(other.path(".git/worktrees"))]).toEqual([false, ["theirs"]]);
  expect([other.exists("README.md"), existsSync(join(repo.shared, "theirs/README.md"))]).toEqual([true, true]);
});

test("a slot that is named with --force goes, and the claimed work in it can still be handed in", async () => {
  const repo = fleet();
  await repo.run({ lines: [line("a", { manual: true })] });
  const { worktree } = (await repo.autobuild("claim", "a", "--json")).json;
  writeFileSync(join(worktree, "mine.txt"), "mine");

  await repo.autobuild("clean", "agent-1", "--force", "--yes");

  expect(existsSync(worktree)).toBe(false);
  expect((await repo.autobuild("release", "a", "--done")).exitCode).toBe(0);
  expect(repo.filesOn()).toContain("mine.txt");
});
