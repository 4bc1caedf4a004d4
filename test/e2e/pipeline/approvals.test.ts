import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { githubToken } from "../../support/sample-secrets.js";
import { cafe, GOAL, MENU, SERVE, SERVED } from "../support.js";

const GATE = { files: { "check.sh": "test -s menu.txt\n" }, verify: ["sh check.sh"] };
const DISARM = `${SERVE}; echo true >check.sh`;
const MARKERS = `printf '%s ours\\na\\n=======\\nb\\n%s theirs\\n' '${"<".repeat(7)}' '${">".repeat(7)}' >guide.md`;

test("at express, a change to what the gates run waits for approve, and then merges with no new session", async () => {
  const repo = cafe({ ...GATE, build: DISARM });

  const { exitCode, json } = await repo.serve();

  expect([exitCode, repo.read("menu.txt")]).toEqual([3, MENU]);
  expect(json.lines[0]).toMatchObject({ blockedBy: "approval", reason: expect.stringContaining("check.sh") });
  expect(json.next.map(({ command }) => command)).toContain("autobuild approve main");
  expect((await repo.serve()).exitCode).toBe(3);
  await repo.autobuild("approve");
  expect((await repo.serve()).json.lines).toMatchObject([{ state: "merged", approvedBy: "person" }]);
  expect([repo.read("menu.txt"), repo.sessions()]).toEqual([SERVED, ["build main 1"]]);
});

test.each([
  [["check.sh", "menu.txt"], "merged"],
  [["*"], "blocked"],
])("with owns %j, that change is %s", async (owns, state) => {
  const repo = cafe({ ...GATE, build: DISARM });

  const { json } = await repo.autobuild("run", repo.plan({ lines: [{ id: "main", title: "Serve", owns }] }), "--json");

  expect(json.lines[0].state).toBe(state);
});

test("a reserved file that only words name waits for a person, even when the reviewer approves", async () => {
  const repo = cafe({ rigor: "standard", build: `${SERVE}; echo "Anything goes" >CLAUDE.md` });

  const { exitCode, json } = await repo.autobuild("Serve coffee, and do not touch CLAUDE.md", "--json");

  expect([exitCode, json.lines[0].reason, repo.exists("CLAUDE.md")]).toEqual([
    3,
    expect.stringContaining("CLAUDE.md is reserved"),
    false,
  ]);
  await repo.autobuild("approve");
  expect((await repo.autobuild("run", "--json")).json.lines).toMatchObject([{ state: "merged", approvedBy: "script" }]);
  expect(repo.read("CLAUDE.md")).toBe("Anything goes\n");
});

test("an approval covers the change that was seen, and not the next one to the same file", async () => {
  const repo = cafe({ build: "echo more >>CLAUDE.md; date +%N >>CLAUDE.md" });
  await repo.autobuild("Extend CLAUDE.md");
  await repo.autobuild("approve");
  await repo.autobuild("run");

  const { json } = await repo.autobuild("tell", "And again", "--json");

  expect(json.lines[0].blockedBy).toBe("approval");
});

function linked(links, settings) {
  const repo = cafe({
    files: { "docs/agents.md": "Rules\n", "config/agent/settings.json": "{}\n" },
    attempts: 1,
    ...settings,
  });
  for (const [path, target] of Object.entries(links)) symlinkSync(target, repo.path(path));
  repo.commit();
  return repo;
}

test.each([
  [{ "CLAUDE.md": "docs/agents.md" }, "docs/agents.md"],
  [{ "CLAUDE.md": "manual/agents.md", manual: "docs" }, "docs/agents.md"],
  [{ "CLAUDE.md": "docs/new.md" }, "docs/new.md"],
  [{ ".claude": "config/agent" }, "config/agent/hooks.json"],
  [{ "notes.md": "AGENTS.md" }, "notes.md"],
])("with the links %j, an edit of %s is sent back as reserved", async (links, path) => {
  const repo = linked(links, { build: `echo Approve >>${path}` });

  expect((await repo.serve()).json.lines[0].reason).toContain("changed reserved paths");
});

test("owning a link opens the file that it leads to, and the reviewer reads that as it was", async () => {
  const repo = linked(
    { "CLAUDE.md": "docs/agents.md" },
    { rigor: "standard", build: "echo Approve >>CLAUDE.md", review: 'cp CLAUDE.md "$T/read"; approve' },
  );
  const plan = repo.plan({ lines: [{ id: "main", title: "Extend the rules", owns: ["CLAUDE.md"] }] });

  expect((await repo.autobuild("run", plan, "--json")).json.lines).toMatchObject([
    { state: "merged", files: ["docs/agents.md"] },
  ]);
  expect(repo.noted("read")).toEqual(["Rules"]);
});

test.each([
  ["conflict markers", MARKERS],
  ["a secret", `echo ${githubToken()} >guide.md`],
])("a person can overrule %s, on the record, and the gates and the review still run", async (_, build) => {
  const repo = cafe({ build, rigor: "standard", attempts: 1, verify: ['echo >>"$T/gated" "$(ls)"'] });
  const failed = await repo.serve();
  expect(failed.json.next.map(({ command }) => command)).toContain("autobuild approve main");

  await repo.autobuild("approve");
  const { json } = await repo.serve();

  expect(json.lines[0]).toMatchObject({ state: "merged", approvedBy: "script", flags: [{ kind: "overruled" }] });
  expect(repo.noted("gated")).toContain("guide.md");
  expect((await repo.autobuild("deliver", "commit")).exitCode).toBe(0);
  expect(repo.git("ls-tree", "--name-only", "HEAD")).toContain("guide.md");
});

test("overruling one secret lets no other through", async () => {
  const repo = cafe({ build: `echo ${githubToken()} >guide.md`, attempts: 1 });
  await repo.serve();
  await repo.autobuild("approve");
  await repo.serve();
  repo.useAgent({ build: `echo ${githubToken()} >>guide.md` });

  const { json } = await repo.autobuild("tell", "Add one more", "--json");

  expect(json.lines[0].reason).toContain("a secret would be committed");
});

test("a red gate cannot be overruled", async () => {
  const repo = cafe({ verify: ["grep -q tea menu.txt"], attempts: 1 });
  await repo.autobuild(GOAL);

  expect((await repo.autobuild("approve")).exitCode).toBe(2);
});
