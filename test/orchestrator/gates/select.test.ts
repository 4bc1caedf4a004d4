import { expect, test } from "vitest";
import { neededGates } from "../../../orchestrator/work/select-gates.js";

test("a gate is needed at its stage and for its paths", () => {
  const gates = [{ run: "lint" }, { run: "e2e", at: "landing" as const }, { run: "docs", paths: ["docs"] }];
  expect(neededGates(gates, ["docs/a.md"], "verify").map(({ run }) => run)).toEqual(["lint", "docs"]);
  expect(neededGates(gates, ["src/a.ts"], "landing").map(({ run }) => run)).toEqual(["lint", "e2e"]);
});

test("a command that is named twice runs once, and keeps what it uses", () => {
  const gate = { run: "test", uses: ["db"] };
  expect(neededGates([gate, { run: "test" }], [], "verify")).toEqual([gate]);
});
