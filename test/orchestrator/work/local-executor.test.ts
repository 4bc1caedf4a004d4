import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { locate } from "../../../orchestrator/base/git/locate.js";
import { Repository } from "../../../orchestrator/base/git/repository.js";
import { Ledger } from "../../../orchestrator/base/ledger/ledger.js";
import { Secrets } from "../../../orchestrator/base/secrets/secrets.js";
import { Agents } from "../../../orchestrator/work/agents.js";
import { pooledWorktrees } from "../../../orchestrator/work/local/pooled-worktrees.js";
import { LocalExecutor } from "../../../orchestrator/work/local-executor.js";
import { Pool } from "../../../orchestrator/work/worktrees/pool.js";
import { githubToken } from "../../support/sample-secrets.js";
import { tempRepo } from "../../support/temp-repo.js";

const REF = "refs/autobuild/run/lines/a/1";
const { signal } = new AbortController();
const task = { plan: { goal: "Cook", milestones: [] }, words: [] };
const lists = { gates: [], reserved: [], neighbours: [], handOffs: [], lessons: [], setbacks: [], conflicts: [] };
const BUILD = { role: "build", task, facts: { ...lists, isReviewed: false, hasWork: false } };
const PLAN = { role: "plan", facts: { goal: "Cook", gates: [], reserved: [], jobs: 1 } };

/** An executor whose agent is a shell script, and whose sandbox notes each policy and marks what runs inside. */
async function project({ agent = "true", setup = [] } = {}) {
  const user = tempRepo({ "menu.txt": "soup\n" });
  const repo = new Repository(await locate(user.root));
  const ledger = new Ledger(repo.commonDir);
  const settings = {
    setup: setup.map((run) => ({ run })),
    teardown: [],
    passEnv: [],
    timeoutMs: 100_000,
    runners: { script: { command: ["sh", "-c", agent] } },
  };
  const policies = [];
  const sandbox = {
    wrap(argv, policy) {
      policies.push(policy);
      return ["env", "CONFINED=yes", ...argv];
    },
  };
  const secrets = new Secrets([]);
  const scrub = (output) => secrets.scrub(output);
  const pool = new Pool({ repo, ledger, settings, copies: [], sandbox, scrub, warn: () => {} });
  const agents = new Agents(repo.root, () => settings);
  const context = { runId: "run", repo, pool, agents, secrets, settings: () => settings };
  const executor = new LocalExecutor(context);
  onTestFinished(async () => {
    await executor.close();
    ledger.close();
    await repo.close();
  });
  const head = user.git("rev-parse", "HEAD");
  const events = [];
  const job = { head, tree: head, setup: "tree", saveTo: REF };
  const start = (launch, brief = BUILD, mode = "confined") =>
    launch({ runner: "script", mode, line: "a", attempt: 1, brief, allow: [] }, (event) => events.push(event));
  const gates = (commands, leftovers = undefined) =>
    executor.gates({ commit: head, beside: {}, commands, leftovers }, signal, (event) => events.push(event));
  return { user, head, job, executor, worktrees: pooledWorktrees(context), start, gates, events, policies };
}

test("a session's work comes back as one commit on its head, in a result that is plain JSON", async () => {
  const { user, head, job, executor, start } = await project({ agent: "echo stew >menu.txt" });

  const result = await executor.session(job, signal, start);

  expect(result).toMatchObject({ kind: "ended", value: { ending: "finished" } });
  expect(user.git("show", `${result.saved.commit}:menu.txt`)).toBe("stew");
  expect(user.git("rev-parse", `${result.saved.commit}^`)).toBe(head);
  expect(JSON.parse(JSON.stringify(result))).toEqual(result);
});

test("no agent starts where setup fails", async () => {
  const { job, executor, start, events } = await project({ setup: ["exit 3"] });

  const result = await executor.session(job, signal, start);

  expect(result).toMatchObject({ kind: "setup-failed", failure: { command: "exit 3", isSetup: true } });
  expect(events).toEqual([]);
});

test("after an error, salvage finds what the agent wrote, and nothing if it never started", async () => {
  const { user, job, executor, start } = await project({ agent: "echo stew >menu.txt" });
  const fail = () => Promise.reject(new Error("The ledger is full."));

  await expect(executor.session(job, signal, fail)).rejects.toThrow("full");
  expect((await executor.salvage(REF)).commit).toBeUndefined();

  await expect(executor.session(job, signal, (launch) => start(launch).then(fail))).rejects.toThrow("full");
  expect(user.git("show", `${(await executor.salvage(REF)).commit}:menu.txt`)).toBe("stew");
});

test("a secret is masked in a session's output, result and notes, and in a gate's output", async () => {
  const token = githubToken();
  const agent = `echo said ${token} | tee "$AUTOBUILD_NOTES"; echo '{"summary": "did ${token}"}' >"$AUTOBUILD_RESULT"`;
  const { job, executor, start, gates, events, policies } = await project({ agent });

  const { value } = await executor.session(job, signal, start);

  expect(value.result).toEqual({ summary: "did ***" });
  expect(events).toContainEqual({ type: "output", kind: "text", text: "said ***" });
  const notes = policies[0].write.find((path) => path.endsWith("/notes/run/a"));
  expect(readFileSync(`${notes}/notes.md`, "utf8")).toBe("said ***\n");
  expect((await gates([`echo saw ${githubToken()}; exit 1`])).failure.output).toBe("saw ***\n[exit code 1]");
});

test("gates stop at the first failure, and each sees the tracked files as they merge", async () => {
  const { gates, events } = await project();

  const { failure } = await gates(["echo stew >menu.txt", "grep stew menu.txt", "true"]);

  expect(failure.command).toBe("grep stew menu.txt");
  expect(events).toEqual([
    { type: "started", command: "echo stew >menu.txt" },
    { type: "passed", command: "echo stew >menu.txt", rewrote: ["menu.txt"] },
    { type: "started", command: "grep stew menu.txt" },
  ]);
});

test.each([
  ["true", "its own", ["false"]],
  ["touch built", "its own", ["touch built", "false"]],
  ["true", "another", ["true", "false"]],
])("after the gate %s, a repeat that asks about %s job's leftovers runs %j", async (first, which, expected) => {
  const { gates, events } = await project();
  const { id } = await gates([first, "false"]);
  events.length = 0;

  await gates([first, "false"], { of: which === "its own" ? id : "another", skip: [first] });

  expect(events.filter(({ type }) => type === "started").map(({ command }) => command)).toEqual(expected);
});

test("setup, sessions, gates and generators run in the sandbox, and the user's hooks outside", async () => {
  const inside = 'test "$CONFINED" = yes';
  const { user, head, job, executor, worktrees, start, gates, policies } = await project({
    agent: inside,
    setup: [inside],
  });
  const generator = { commit: head, needsSetup: false, commands: [{ command: inside, folder: "." }], files: [] };
  const runHook = async (worktree) => {
    await worktree.checkOut(head, head);
    return worktree.runAsUser('test -z "$CONFINED"', { env: {}, signal });
  };

  expect((await executor.session(job, signal, start)).value.ending).toBe("finished");
  expect((await gates([inside])).failure).toBeUndefined();
  expect((await executor.generate(generator, signal)).failure).toBeUndefined();
  expect(await worktrees.forHooks(runHook)).toBeUndefined();

  expect(policies).toHaveLength(5);
  for (const { cwd, write, read } of policies) {
    expect(write).toContain(dirname(cwd));
    expect([...write, ...read].filter((path) => path.startsWith(user.root))).toEqual([user.path(".git/objects")]);
  }
});

test("a read-only session may not write its worktree", async () => {
  const { head, executor, start, policies } = await project();

  await executor.session({ head, tree: head, setup: "none" }, signal, (launch) => start(launch, PLAN, "reviewer"));

  const [{ cwd, write, read }] = policies;
  expect(read).toContain(dirname(cwd));
  expect(write.filter((path) => cwd.startsWith(path))).toEqual([]);
});
