import { expect, test } from "vitest";
import { forecast } from "../../machines/forecast.js";

const line = (id, more = {}) => ({ id, title: id, after: [], owns: [], uses: [], ...more });
const waves = (specs, jobs, milestones = []) => Object.fromEntries(forecast(specs, milestones, jobs).waves);

test("lines that share paths or a resource are in different waves, and others pass them", () => {
  const specs = [
    line("a", { owns: ["src/**"] }),
    line("b", { owns: ["src/b.ts"] }),
    line("c", { uses: ["db"] }),
    line("d", { uses: ["db"] }),
    line("e"),
  ];
  expect(waves(specs, 4)).toEqual({ a: 1, b: 2, c: 1, d: 2, e: 1 });
});

test("a wave has at most `jobs` lines, and the longest chain goes first", () => {
  expect(waves([line("a"), line("b"), line("c"), line("d", { after: ["c"] })], 2)).toEqual({ c: 1, a: 1, b: 2, d: 2 });
});

test("milestones go in order, and each front has its own jobs", () => {
  const milestones = [{ id: "one" }, { id: "empty" }, { id: "two" }, { id: "side", front: "f" }];
  const specs = [line("b", { milestone: "two" }), line("a", { milestone: "one" }), line("c", { milestone: "side" })];
  expect(waves(specs, 1, milestones)).toEqual({ a: 1, b: 2, c: 1 });
});

test("10,000 lines that all own one file take turns, and the forecast says that it did not look at all", () => {
  const specs = Array.from({ length: 10_000 }, (_, n) => line(`l${n}`, { owns: [`src/m${n}/**`, "src/index.ts"] }));
  const { waves, isCautious } = forecast(specs, [], 8);
  expect([waves.get("l9999"), isCautious]).toEqual([10_000, true]);
});
