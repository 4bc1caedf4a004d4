import { expect, test } from "vitest";
import { spliceLines } from "../../../orchestrator/app/plan-files/splice-lines.js";

const PLAN = `# Tonight
goal:    Export   # aligned

lines:
# the base
- id: 1.10
  title: Schema # short
  # and why
  owns: [db/**]

# then
- {id: api, title: 'API'}  # last

jobs: 2 # small laptop
`;

test.each(["\n", "\r\n"])("adding and changing lines keeps comments and layout (%j)", (end) => {
  const edits = [
    { id: "1.10", title: "Tables: all" },
    { id: "api", after: ["1.10"] },
    { id: "ui", title: "Page", brief: "One\n\nTwo\n", manual: true },
  ];
  const wanted = PLAN.replace("Schema", '"Tables: all"')
    .replace("'API'}", `'API', after: ["1.10"]}`)
    .replace("# last\n", "# last\n- id: ui\n  title: Page\n  brief: |\n    One\n\n    Two\n  manual: true\n");
  expect(spliceLines(PLAN.replaceAll("\n", end), edits)).toBe(wanted.replaceAll("\n", end));
});

test("a comment after a changed line stays, once", () => {
  const plan = "lines:\n  - id: a\n    title: A # one\n    # two\n  - id: b\n    title: B # three\n  # four\n";
  const edited = spliceLines(plan, [
    { id: "a", brief: "x" },
    { id: "b", brief: "y" },
    { id: "c", title: "C" },
  ]);
  expect(edited.match(/# \w+/g)).toEqual(["# one", "# two", "# three", "# four"]);
});

test("JSON stays JSON, with its indentation", () => {
  const text = (...ids: string[]) => `${JSON.stringify({ jobs: 2, lines: ids.map((id) => ({ id })) }, null, "\t")}\n`;
  expect(spliceLines(text("a"), [{ id: "b" }])).toBe(text("a", "b"));
});

test.each(["- [ ] A task\n", "tasks:\n  - title: A\n", "lines: [{id: a, title: A}] # flow\n"])(
  "%j is left alone",
  (text) => {
    expect(spliceLines(text, [{ id: "b", title: "B" }])).toBeUndefined();
  },
);
