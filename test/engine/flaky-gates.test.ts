import { expect, test } from "vitest";
import { engine, line } from "./harness.js";

/** A gate with these results in turn on trees that have the file, and green ever after. */
const inTurn = (file: string, results: boolean[]) => (_, files) => !files.includes(file) || (results.shift() ?? true);
const runsWith = (file: string, { gateRuns }) => gateRuns.filter(({ files }) => files.includes(file));
const resultsWith = (file: string, fleet) => runsWith(file, fleet).map(({ isGreen }) => isGreen);

test("a green gate runs once on a line's tree", async () => {
  const fleet = await engine({ lines: [line("a")] });

  await fleet.drive();

  expect([fleet.states(), resultsWith("a", fleet)]).toEqual([{ a: "merged" }, [true]]);
});

test("a gate that was red needs three greens in a row, and is then reported as flaky", async () => {
  const fleet = await engine({ lines: [line("a")] }, { gate: inTurn("a", [false]) });

  await fleet.drive();

  expect(resultsWith("a", fleet)).toEqual([false, true, true, true]);
  expect([fleet.states(), fleet.notices(), fleet.sessions().length]).toEqual([{ a: "merged" }, ["flaky-gate"], 1]);
});

test.each([[[false, false]], [[false, true, false]], [[false, true, true, false]]])(
  "a second red is final: %j",
  async (results) => {
    const fleet = await engine({ lines: [line("a")], attempts: 1 }, { gate: inTurn("a", [...results]) });

    await fleet.drive();

    expect(resultsWith("a", fleet)).toEqual(results);
    expect([fleet.states(), await fleet.filesOnTip()]).toEqual([{ a: "failed" }, []]);
  },
);

test("rework of a line whose gate came and went needs three greens too", async () => {
  const fleet = await engine({ lines: [line("a")] }, { gate: inTurn("a", [false, true, false]) });

  await fleet.drive();

  expect(resultsWith("a", fleet)).toEqual([false, true, false, true, true, true]);
  expect(fleet.requests[1].brief.facts.setbacks[0].advice).toContain("Look for a race");
});

test("one green is enough for a gate that has flaked without the line", async () => {
  const [onA, onB] = [inTurn("a", [false]), inTurn("b", [false])];
  const gate = (command, files) => (files.includes("b") ? onB : onA)(command, files);
  const fleet = await engine({ lines: [line("a"), line("b", { after: ["a"] })] }, { gate });

  await fleet.drive();

  expect([fleet.states().b, resultsWith("b", fleet)]).toEqual(["merged", [false, true]]);
});

test("only the red gate is repeated, when those before it left no files", async () => {
  const flaky = inTurn("a", [false]);
  const gate = (command, files) => command !== "test" || flaky(command, files);
  const fleet = await engine({ lines: [line("a")], verify: ["lint", "test", "e2e"] }, { gate });

  await fleet.drive();

  const commands = runsWith("a", fleet).map(({ command }) => command);
  expect(commands.sort()).toEqual(["e2e", "lint", "test", "test", "test", "test"]);
});
