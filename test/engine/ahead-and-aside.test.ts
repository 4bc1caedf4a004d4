import { expect, onTestFinished, test, vi } from "vitest";
import { deferred, engine, line } from "./harness.js";

// A builder's setup fails on a tree that has the file `breaks-setup`.
vi.mock("./fake-executor.js", async (original) => {
  const { fakeExecutor } = await original<typeof import("./fake-executor.js")>();
  return {
    fakeExecutor(repo, script) {
      const fake = fakeExecutor(repo, script);
      const { session } = fake.executor;
      fake.executor.session = async (job, signal, attend) =>
        job.setup === "tree" && (await repo.resolve(`${job.tree}:breaks-setup`))
          ? { kind: "setup-failed", failure: { command: "install", output: "broken" } }
          : session(job, signal, attend);
      return fake;
    },
  };
});

test("a line whose setup fails on unmerged work waits for the merge, and is not blocked", async () => {
  const lines = [line("a"), line("b", { after: ["a"] })];
  let hasGoneBack = false;
  const fleet = await engine(
    { lines, jobs: 2, attempts: 1 },
    {
      agent: ({ line }) => (line === "a" ? { writes: { "breaks-setup": "1\n" } } : undefined),
      async gate(_, files) {
        if (!files.includes("breaks-setup")) return true;
        await fleet.when(() => fleet.run.line("b").step > 1);
        hasGoneBack = true;
        return false;
      },
    },
  );
  await fleet.drive();

  expect(hasGoneBack).toBe(true);
  expect(fleet.states()).toEqual({ a: "failed", b: "waiting" });
  expect(fleet.run.line("b")).toMatchObject({ step: 2, used: { build: 0 } });
});

test("nothing starts ahead of a change that will wait for approval", async () => {
  const lines = [line("a", { title: "Change own.txt" }), line("b", { after: ["a"] })];
  const fleet = await engine(
    { lines, jobs: 2, reserved: ["own.txt"] },
    { agent: ({ line }) => (line === "a" ? { writes: { "own.txt": "a\n" } } : undefined) },
  );
  await fleet.drive();

  expect(fleet.states()).toEqual({ a: "blocked", b: "waiting" });
  expect(fleet.sessions()).toEqual(["build a first"]);
});

test("rejected work that stands aside does not keep its job until the lines before it have merged", async () => {
  const [rejected, reworked, firstGate] = [deferred(), deferred(), deferred()];
  const fleet = await engine(
    { lines: [line("a"), line("b")], jobs: 2, rigor: "standard" },
    {
      async agent({ line, brief, attempt }) {
        const isReview = brief.role === "review";
        if (line === "a") return isReview ? reworked.promise : undefined;
        if (!isReview) return attempt === 1 ? firstGate.promise : { ...reworked.resolve(), result: { question: "?" } };
        rejected.resolve();
        return { result: { verdict: "reject", findings: [{ text: "It is wrong." }] } };
      },
      async gate(_, files) {
        if (files.includes("a")) firstGate.resolve();
        return !(files.includes("a") && files.includes("b")) || Boolean(await rejected.promise);
      },
    },
  );
  const ticks = setInterval(() => fleet.pass(fleet.states().b === "verify" ? 500 : 0), 20);
  onTestFinished(() => clearInterval(ticks));
  await fleet.drive();

  expect(fleet.states()).toEqual({ a: "merged", b: "blocked" });
  expect(fleet.run.line("b").reviews).toMatchObject([{ verdict: "reject" }]);
});

test("a line that found its job done by unmerged work looks again after the merge", async () => {
  let isFirst = true;
  const fleet = await engine(
    { lines: [line("a"), line("b", { after: ["a"] })], jobs: 3, rigor: "standard" },
    {
      async agent({ line, brief }) {
        if (line === "a" && brief.role === "review" && isFirst) {
          await fleet.when(() => fleet.run.line("b").work && ["waiting", "landing"].includes(fleet.states().b));
          isFirst = false;
          return { result: { verdict: "reject", findings: [{ text: "That is b's job." }] } };
        }
        const isDoneByA = line === "b" && brief.role === "build" && fleet.states().a !== "merged";
        return isDoneByA ? { result: { unchanged: "a has done it" } } : undefined;
      },
    },
  );
  await fleet.drive();

  expect(await fleet.filesOnTip()).toEqual(["a", "b"]);
  expect(fleet.run.line("b")).toMatchObject({ state: "merged", used: { build: 1 } });
});
