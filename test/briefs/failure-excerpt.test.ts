import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { failureExcerpt } from "../../briefs/common/failure-excerpt.js";

test.each([
  ["node-test", ["not ok 31 - adds the header", "+   total: 41", "-   total: 42", "# fail 1"]],
  ["vitest", ["FAIL  b.test.js > adds the header", '+   "total": 41', "1 failed | 59 passed"]],
  ["tsc", ["c.ts(1,14): error TS2322", "c.ts(90,14)"]],
  ["cargo", ["adds_the_header ... FAILED", "left: 41", "right: 42"]],
])("a long output of %s keeps what failed and why", (tool, wanted) => {
  const output = readFileSync(new URL(`outputs/${tool}.txt`, import.meta.url), "utf8");

  const part = failureExcerpt(output);

  for (const text of wanted) expect(part).toContain(text);
  expect(part.length).toBeLessThan(Math.min(output.length, 7_000));
});

test("colours and redrawn progress are left out, and one huge line is cut", () => {
  expect(failureExcerpt("\u001b[31mred\u001b[0m\r\n10%\r100%\n")).toBe("red\n100%");
  expect(failureExcerpt("x".repeat(1_000_000))).toHaveLength(400);
});
