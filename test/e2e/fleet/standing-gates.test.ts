import { renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempRepo } from "../../support/temp-repo.js";
import { until } from "../../support/workspace.js";
import { each, fleet, line, perLine, WRITE } from "./fleet.js";

const A = line("a", { verify: ["test -e a.txt"] });
const B = line("b", { after: ["a"] });
const BREAKS_A = perLine({ b: `${WRITE}; rm -f a.txt` });

test("a line that breaks a merged line's gate is told whose it is, and merges once it is mended", async () => {
  const repo = fleet();
  repo.useAgent({ build: BREAKS_A, repair: "git show HEAD:a.txt >a.txt" });

  const { exitCode, json } = await repo.run({ lines: [A, B] });

  expect([exitCode, each(json, "repairs").b]).toEqual([0, 1]);
  expect(repo.brief("repair", "b")).toContain('test -e a.txt (a gate of the merged line "a")');
  expect(repo.filesOn()).toEqual(["README.md", "a.txt", "b.txt"]);
});

test("a gate holds until its line leaves the plan", async () => {
  const repo = fleet();
  repo.useAgent({ build: BREAKS_A });
  expect(each((await repo.run({ attempts: 1, lines: [A, B] })).json, "state").b).toBe("failed");

  const { json } = await repo.run({ attempts: 1, lines: [line("b")] });

  expect(each(json, "state").b).toBe("merged");
});

test("the gate of a line that is reopened still holds", async () => {
  const repo = fleet();
  await repo.run({ lines: [A] });
  repo.useAgent({ build: perLine({ a: `result '{"question":"What?"}'`, b: `${WRITE}; rm -f a.txt` }) });
  await repo.autobuild("tell", "a", "Do more");

  const { json } = await repo.run({ attempts: 1, lines: [A, line("b")] });

  expect(each(json, "state")).toEqual({ a: "blocked", b: "failed" });
});

test("the gate of a line that another run merged still holds", async () => {
  const repo = fleet();
  await repo.run({ branch: "work", lines: [A] });
  rmSync(repo.path(".git/autobuild"), { recursive: true });
  repo.useAgent({ build: BREAKS_A });

  const { json } = await repo.run({ branch: "work", attempts: 1, lines: [A, B] });

  expect(each(json, "attempts").a).toBe(0);
  expect(each(json, "state")).toEqual({ a: "merged", b: "failed" });
});

test("a branch on which the user's commit breaks a merged line's gate gets no more work", async () => {
  const repo = fleet();
  repo.useAgent({ build: perLine({ b: `await go; ${WRITE}` }) });
  const { done } = repo.begin({ deliver: "commit", lines: [A, B] });
  await until(() => repo.linesOn("HEAD").includes("a"));
  repo.git("rm", "-q", "a.txt");
  repo.commit();
  repo.mark("go");

  const { json } = await done;

  expect(json.delivery.held.reason).toContain('a gate of the merged line "a"');
});

test("a command that several merged lines have runs once for a landing", async () => {
  const repo = fleet();
  const verify = ['echo $(ls *.txt) >>"$T/gates"'];

  await repo.run({ lines: [line("a", { verify }), { ...B, verify }, line("c", { after: ["b"] })] });

  expect(repo.noted("gates")).toEqual(["a.txt", "a.txt b.txt", "a.txt b.txt c.txt"]);
});

test("an undo may break the gate of its own line, but not another's", async () => {
  const repo = fleet();
  await repo.run({ lines: [A, { ...B, verify: ["test -e a.txt -a -e b.txt"] }] });

  const refused = await repo.autobuild("undo", "a");

  expect(refused.stdout + refused.stderr).toContain('a gate of the merged line "b"');
  expect((await repo.autobuild("undo", "b")).exitCode).toBe(0);
  expect(repo.filesOn()).toEqual(["README.md", "a.txt"]);
});

/** An app, and a line that changes the library beside it. */
function withLibrary(verify: string[]) {
  const repo = fleet();
  const lib = join(dirname(repo.root), "lib");
  renameSync(tempRepo({ api: "old\n" }).root, lib);
  repo.useAgent({ build: "echo new >api", repair: "echo old >>api" });
  const plan = { verify, repos: { lib: { path: lib, verify: [] } }, lines: [line("change", { repo: "lib" })] };
  return { repo, plan };
}

test("a change to a library that turns the app red lands only once it is mended", async () => {
  const { repo, plan } = withLibrary(["grep -q old ../lib/api"]);

  const { exitCode, json } = await repo.run(plan);

  expect([exitCode, each(json, "repairs").change]).toEqual([0, 1]);
  expect(repo.brief("repair", "change")).toContain("grep -q old ../lib/api (a gate of the repository ../project)");
});

test("an app's gate that is red already fails no line of the library, and hides no other gate", async () => {
  const { repo, plan } = withLibrary(["false", "grep -q old ../lib/api"]);

  const { json } = await repo.run(plan);

  expect(json.lines[0]).toMatchObject({ state: "merged", repairs: 1 });
  expect(json.warnings).toContainEqual(expect.stringContaining("false (a gate of the repository ../project) is red"));
});
