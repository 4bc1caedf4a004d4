import { expect, test } from "vitest";
import { aborted, engine, line } from "./harness.js";

const ONE = { lines: [line("a")] };

/** The first session writes a draft, and goes on until it is ended. */
async function midSession() {
  const fleet = await engine(ONE, {
    agent: async (_, signal) =>
      fleet.requests.length === 1 ? aborted(signal).then(() => ({ writes: { draft: "x" } })) : undefined,
  });
  const driving = fleet.drive();
  await fleet.when(() => fleet.states().a === "build");
  return { ...fleet, driving };
}

test("tell ends the session, and the next has the words and the work so far", async () => {
  const fleet = await midSession();

  await fleet.ask({ type: "tell", line: "a", text: "Use tabs" });
  await fleet.driving;

  expect(fleet.requests[1].brief.task.words).toEqual([{ text: "Use tabs" }]);
  expect([await fleet.filesOnTip(), fleet.run.line("a").used.build]).toEqual([["a", "draft"], 1]);
});

test("drop ends the session, and its work is kept but does not merge", async () => {
  const fleet = await midSession();

  await fleet.ask({ type: "drop", line: "a" });
  await fleet.driving;

  expect(fleet.run.line("a")).toMatchObject({ state: "dropped", work: { files: ["draft"] } });
  expect(await fleet.filesOnTip()).toEqual([]);
});

test("a question parks its line alone, and the answer reaches the next session", async () => {
  const agent = ({ line, brief }) =>
    line === "a" && brief.task.words.length === 0 ? { result: { question: "Tea?" } } : undefined;
  const fleet = await engine({ lines: [line("a"), line("b")] }, { agent });
  await fleet.drive();
  const parked = fleet.states();

  await fleet.ask({ type: "tell", line: "a", text: "Coffee" });
  await fleet.drive();

  expect([parked, fleet.states().a]).toEqual([{ a: "blocked", b: "merged" }, "merged"]);
  expect(fleet.requests.at(-1).brief.task.words).toEqual([{ text: "Coffee", question: "Tea?" }]);
});

test("approve overrules a reviewer", async () => {
  const reject = { result: { verdict: "reject", findings: [{ text: "Too short" }] } };
  const agent = ({ brief }) => (brief.role === "review" ? reject : undefined);
  const fleet = await engine({ ...ONE, rigor: "standard", attempts: 1 }, { agent });
  await fleet.drive();
  const before = fleet.states();

  await fleet.ask({ type: "approve", line: "a" });
  await fleet.drive();

  expect([before, fleet.states()]).toEqual([{ a: "failed" }, { a: "merged" }]);
});

test("approve never overrules a red gate, and retry gives fresh attempts", async () => {
  const fleet = await engine({ ...ONE, attempts: 1 }, { gate: (_, files) => !files.includes("a") });
  await fleet.drive();

  const answer = await fleet.ask({ type: "approve", line: "a" });
  await fleet.ask({ type: "retry", line: "a" });
  await fleet.drive();

  expect(answer.refused.code).toBe("refused");
  expect([fleet.states(), fleet.sessions().length, await fleet.filesOnTip()]).toEqual([{ a: "failed" }, 2, []]);
});

test("undo takes a line out, unless the gates then fail", async () => {
  const gate = (_, files) => files.includes("a") || !files.includes("b");
  const fleet = await engine({ lines: [line("a"), line("b", { after: ["a"] })] }, { gate });
  await fleet.drive();

  const needed = await fleet.ask({ type: "undo", line: "a" });
  await fleet.ask({ type: "undo", line: "b" });

  expect(needed.held.reason).toBe('without "a", test fails');
  expect([fleet.states(), await fleet.filesOnTip()]).toEqual([{ a: "merged", b: "dropped" }, ["a"]]);
});

test("a plan that cannot be carried out changes no line", async () => {
  const fleet = await engine({ lines: [line("a"), line("b", { after: ["a"] })] });
  const [a, b] = fleet.run.ordered;
  const plan = { ...fleet.run.record.plan, lines: [{ ...a, after: ["b"] }, b] };

  const answer = await fleet.ask({ type: "replan", plan });

  expect([answer.refused.code, fleet.run.ordered]).toEqual(["bad-plan-change", [a, b]]);
});

test("a stop that comes while lines are being started ends them all", async () => {
  const fleet = await engine(
    { lines: [line("a"), line("b")] },
    { agent: (_, signal) => aborted(signal).then(() => ({})) },
  );
  fleet.run.listen(() => fleet.stop.abort(new Error("Stopped")));

  await expect(fleet.drive()).rejects.toThrow("Stopped");

  await fleet.when(() => Object.values(fleet.states()).every((state) => state === "waiting"));
  expect(fleet.requests).toEqual([]);
});
