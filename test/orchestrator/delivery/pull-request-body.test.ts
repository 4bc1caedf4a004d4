import { expect, test } from "vitest";
import { bodyWith } from "../../../orchestrator/features/delivery/pull-request/body.js";

test("a report that is too long is cut, and the issues and people's own words stay", () => {
  const edited = `Before\n${bodyWith("", "Old", [])}\nAfter`;

  const body = bodyWith(edited, "- a row\n".repeat(20_000), ["Closes #7"]);

  expect(body.length).toBeLessThan(65_536);
  expect(body).toMatch(/^Before\n.*Closes #7\n.*- a row\n\nCut short.*\nAfter$/s);
  expect(body).not.toContain("Old");
});

test("a body that a person wrote keeps its place above the report", () => {
  const body = bodyWith("Mine", "Report", []);

  expect(body).toMatch(/^Mine\n.*Report/s);
  expect(bodyWith(body, "Report", [])).toBe(body);
});
