import { expect, test } from "vitest";
import { engine, HOUR, line } from "./harness.js";

const ONE = { lines: [line("a")], attempts: 1 };
const troubled = (trouble) => ({ ending: "failed" as const, error: "No", trouble: { message: "No", ...trouble } });

test("a usage limit is waited out to the moment, and uses no attempt", async () => {
  const fleet = await engine(ONE, {
    agent: () => (fleet.requests.length === 1 ? troubled({ kind: "limit", retryAt: lifts }) : undefined),
  });
  const lifts = fleet.clock.time + 5 * HOUR;
  const driving = fleet.drive();
  await fleet.when(() => fleet.run.line("a").stalls);

  fleet.pass(5 * HOUR - 1);
  await new Promise(setImmediate);
  const justBefore = fleet.states();
  fleet.pass(1);
  await driving;

  expect([justBefore, fleet.states()]).toEqual([{ a: "waiting" }, { a: "merged" }]);
  expect(fleet.notices()).toEqual(["runner-paused"]);
});

test("a limit that lifts only tomorrow parks the line, and the run ends", async () => {
  const fleet = await engine(ONE, { agent: () => troubled({ kind: "limit", retryAt: fleet.clock.time + 20 * HOUR }) });

  await fleet.drive();

  expect([fleet.run.line("a").block?.code, fleet.sessions().length]).toEqual(["runner", 1]);
});

test("a fallback stands in at once", async () => {
  const agent = ({ runner }) => (runner === "first" ? troubled({ kind: "limit" }) : undefined);
  const fleet = await engine({ ...ONE, fallback: ["second"] }, { agent });

  await fleet.drive();

  expect([fleet.states(), fleet.sessions()]).toEqual([{ a: "merged" }, ["build a first", "build a second"]]);
});

test("an outage is tried again after growing waits, and parks the line at the sixth", async () => {
  const fleet = await engine(ONE, { agent: () => troubled({ kind: "outage" }) });
  const driving = fleet.drive();
  const waits = [];

  for (let strikes = 1; strikes <= 5; strikes++) {
    const pause = () => fleet.run.record.brakes.pauses.first;
    await fleet.when(() => pause()?.strikes === strikes && fleet.states().a === "waiting");
    waits.push(pause().until - fleet.clock.time);
    fleet.pass(0);
    fleet.pass(waits.at(-1));
  }
  await driving;

  expect(waits).toEqual([2_000, 15_000, 60_000, 600_000, 1_800_000]);
  expect([fleet.run.line("a").block?.code, fleet.sessions().length]).toEqual(["runner", 6]);
});

test("an expired login ends the run without a wait", async () => {
  const fleet = await engine(ONE, { agent: () => troubled({ kind: "login" }) });

  await fleet.drive();

  expect([fleet.states(), fleet.sessions().length]).toEqual([{ a: "waiting" }, 1]);
});

const CHAIN = [line("a"), line("b", { after: ["a"] })];

test("once the budget is spent, finished work lands and nothing new starts", async () => {
  const agent = ({ line }) => ({ writes: { [line]: "x" }, usage: { costUsd: 3 } });
  const fleet = await engine({ lines: CHAIN, budget: 2 }, { agent });

  await fleet.drive();

  expect([fleet.states(), fleet.notices()]).toEqual([{ a: "merged", b: "waiting" }, ["limit-reached"]]);
});

test("so it is once the deadline has passed", async () => {
  const fleet = await engine({ lines: CHAIN, until: "1h" }, { agent: () => void fleet.pass(2 * HOUR) });

  await fleet.drive();

  expect([fleet.states(), fleet.notices()]).toEqual([{ a: "merged", b: "waiting" }, ["limit-reached"]]);
});
