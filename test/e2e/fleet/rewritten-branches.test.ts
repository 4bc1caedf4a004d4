import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../../support/workspace.js";
import { gitIn } from "../support.js";
import { fleet, line, perLine, WRITE } from "./fleet.js";

const CHAIN = { branch: "topic", lines: [line("a"), line("b", { after: ["a"] })] };
const BREAK = ["-c", "sequence.editor=echo break >>"];

/** The first line is on the branch, and the second waits for the mark `go`. */
async function halfway() {
  const repo = fleet();
  repo.useAgent({ build: perLine({ b: `mark started; await go; ${WRITE}` }) });
  const { done } = repo.begin(CHAIN);
  await repo.marked("started");
  await until(() => repo.git("branch", "--list", "topic"));
  return { ...repo, done };
}

const OPERATIONS = {
  "a rebase": { begin: [[...BREAK, "rebase", "-i", "main"]], end: ["rebase", "--abort"] },
  "a rebase that updates it": {
    begin: [
      ["switch", "-c", "above"],
      ["commit", "--allow-empty", "-m", "Mine"],
      [...BREAK, "rebase", "-i", "--update-refs", "main"],
    ],
    end: ["rebase", "--abort"],
  },
  "a bisect": {
    begin: [
      ["bisect", "start"],
      ["checkout", "--detach", "main"],
    ],
    end: ["bisect", "reset"],
  },
  "git am": { begin: [["am", "../patch"]], end: ["am", "--abort"] },
};

test.each(Object.entries(OPERATIONS))("a branch is not moved during %s in another worktree", async (_, operation) => {
  const repo = await halfway();
  const other = join(repo.root, "../other");
  repo.git("worktree", "add", "-q", other, "topic");
  repo.git("format-patch", "-1", "topic", `--output=${join(other, "../patch")}`);
  for (const args of operation.begin) spawnSync("git", args, { cwd: other });
  const before = repo.git("rev-parse", "topic");
  repo.mark("go");

  const held = await repo.done;
  const during = repo.git("rev-parse", "topic");
  gitIn(other, ...operation.end);
  const later = await repo.autobuild("deliver");

  expect([held.exitCode, during]).toEqual([3, before]);
  expect(held.json.delivery.held.reason).toMatch(/^topic is in the middle of a git \w+, in .*other$/);
  expect([later.exitCode, repo.linesOn("topic")]).toEqual([0, ["a", "b"]]);
});

test.each(["branch", "commit"])("work that was reset off a %s is reported, and comes back", async (deliver) => {
  const repo = fleet();
  const ref = deliver === "commit" ? "main" : "topic";
  await repo.run({ lines: CHAIN.lines, deliver, ...(deliver === "branch" && { branch: ref }) });
  repo.git("switch", "-q", ref);
  repo.git("reset", "-q", "--hard", "HEAD~");
  repo.commit({ "mine.txt": "x" });

  const status = await repo.status();
  const { exitCode } = await repo.autobuild("deliver");

  expect(status).toMatchObject({ delivered: false, exitCode: 3 });
  expect(status.delivery.held.reason).toBe(`${ref} no longer has what was delivered for b`);
  expect([exitCode, repo.linesOn(ref)]).toEqual([0, ["a", "b"]]);
  expect(repo.filesOn(ref)).toEqual(["README.md", "a.txt", "b.txt", "mine.txt"]);
  expect((await repo.status()).delivered).toBe(true);
});

test("clean keeps a run whose work was reset off its branch", async () => {
  const repo = fleet();
  const { json } = await repo.run(CHAIN);
  repo.git("branch", "-f", "topic", "topic~");

  const { stdout } = await repo.autobuild("clean", "--run", json.run, "--yes");

  expect(stdout).toContain("its branch has lost delivered work");
  expect((await repo.autobuild("deliver")).exitCode).toBe(0);
  expect(repo.linesOn("topic")).toEqual(["a", "b"]);
});

test("a running session sees the run's branch move", async () => {
  const repo = fleet();
  const waiting = "mark b; until git cat-file -e topic:a.txt; do sleep 0.02; done";
  repo.useAgent({ build: perLine({ a: `await b; ${WRITE}`, b: `${waiting}; ${WRITE}` }) });

  const { json } = await repo.run({ branch: "topic", lines: [line("a"), line("b")] });

  expect([repo.linesOn("topic"), json.warnings]).toEqual([["a", "b"], []]);
});

test("a commit that was dropped from under another comes back alone", async () => {
  const repo = fleet();
  await repo.run(CHAIN);
  repo.git("rebase", "-q", "--onto", "main", "topic~", "topic");

  expect((await repo.autobuild("deliver")).exitCode).toBe(0);
  expect(repo.linesOn("topic")).toEqual(["b", "a"]);
});

test("the next landing does not bury a reset", async () => {
  const repo = await halfway();
  repo.git("branch", "-f", "topic", "main");
  repo.mark("go");

  expect((await repo.done).exitCode).toBe(0);
  expect(repo.linesOn("topic")).toEqual(["a", "b"]);
});

test("undo gives up work that was reset off the branch, with no further commit", async () => {
  const repo = fleet();
  await repo.run(CHAIN);
  repo.git("branch", "-f", "topic", "topic~");

  expect((await repo.autobuild("undo", "b")).exitCode).toBe(0);
  expect(repo.git("log", "--format=%s", "topic")).toBe("Add a\nStart");
  expect((await repo.status()).delivered).toBe(true);
});

test("other work in the place of lost work holds the delivery", async () => {
  const repo = fleet();
  await repo.run(CHAIN);
  repo.git("switch", "-qC", "topic", "topic~");
  repo.commit({ "b.txt": "mine\n" });

  const { exitCode, json } = await repo.autobuild("deliver", "--json");

  expect([exitCode, json.delivered, json.delivery.held.files[0].path]).toEqual([3, false, "b.txt"]);
});

const REWRITES = {
  rebased: (repo) => {
    repo.git("switch", "-q", "main");
    repo.commit({ "mine.txt": "x" });
    repo.git("rebase", "-q", "main", "topic");
  },
  reworded: (repo) => repo.git("commit", "--amend", "-m", "In my words"),
  "squashed under a new message": (repo) => {
    repo.git("reset", "--soft", "main");
    repo.commit();
  },
  "squashed and edited": (repo) => {
    repo.git("reset", "--soft", "main");
    repo.commit({ "a.txt": "a\nand mine\n" });
  },
  reverted: (repo) => repo.git("revert", "--no-edit", "HEAD"),
};

test.each(Object.entries(REWRITES))("a branch that was %s gets nothing twice", async (_, rewrite) => {
  const repo = fleet();
  repo.useAgent({ build: `${WRITE}; echo $LINE >last.txt` });
  await repo.run(CHAIN);
  repo.git("switch", "-q", "topic");
  rewrite(repo);
  const head = repo.git("rev-parse", "topic");

  expect((await repo.status()).delivered).toBe(true);
  expect((await repo.autobuild("deliver")).exitCode).toBe(0);
  expect(repo.git("rev-parse", "topic")).toBe(head);
});
