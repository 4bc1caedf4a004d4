// The demo's project, its plan, and what its scripted agent writes.

type Files = Record<string, string>;

const test = (from: string, name: string, ...assertions: string[]): string =>
  [
    'import assert from "node:assert/strict";',
    'import { test } from "node:test";',
    `import * as it from "../src/${from}.js";`,
    "",
    `test(${JSON.stringify(name)}, () => {`,
    ...assertions.map((assertion) => `  assert.${assertion};`),
    "});",
    "",
  ].join("\n");

export const PROJECT: Files = {
  "package.json": `${JSON.stringify({ name: "till", private: true, type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "README.md": "# till\n\nAdds up a shop's basket. Prices are in cents.\n\n## Features\n\n- Totals\n",
  "src/total.js":
    "export function total(items) {\n  return items.reduce((sum, item) => sum + item.cents * item.count, 0);\n}\n",
  "test/total.test.js": test("total", "adds up a basket", "equal(it.total([{ cents: 250, count: 2 }]), 500)"),
};

export const PLAN = `goal: Print receipts, and give discounts.
lines:
  - id: money
    title: Format cents as money
    accept: ["money(1205) in src/money.js is $12.05", The README lists the feature]
  - id: discount
    title: Take a percentage off a total
    accept: ["discount(1000, 15) in src/discount.js is 850", The result is whole cents, The README lists the feature]
  - id: receipt
    title: Print a receipt
    after: [money]
    owns: [src/receipt.js, test/receipt.test.js]
    accept: ["receipt(items) has a row for each item, then the total"]
`;

export interface Turn {
  summary: string;
  files: Files;
  /** Added to the README's list. Two lines add theirs at the same place, which is the demo's conflict. */
  feature?: string;
}

const money = (cents: string): string =>
  `export function money(cents) {\n  return "$" + Math.floor(cents / 100) + "." + ${cents};\n}\n`;
const discount = (result: string): string => `export function discount(cents, percent) {\n  return ${result};\n}\n`;

/** For each line, what its attempts write. */
export const TURNS: Record<string, Turn[]> = {
  money: [
    {
      summary: "Added money(), with a test.",
      feature: "Money",
      files: {
        "src/money.js": money("(cents % 100)"),
        "test/money.test.js": test("money", "formats cents", 'equal(it.money(1205), "$12.05")'),
      },
    },
    {
      summary: "Added money(), which pads the cents to two digits.",
      files: { "src/money.js": money('String(cents % 100).padStart(2, "0")') },
    },
  ],
  discount: [
    {
      summary: "Added discount(), with a test.",
      feature: "Discounts",
      files: {
        "src/discount.js": discount("(cents * (100 - percent)) / 100"),
        "test/discount.test.js": test("discount", "takes a percentage off", "equal(it.discount(1000, 15), 850)"),
      },
    },
    {
      summary: "Added discount(), which rounds to whole cents.",
      files: {
        "src/discount.js": discount("Math.round((cents * (100 - percent)) / 100)"),
        "test/discount.test.js": test(
          "discount",
          "takes a percentage off",
          "equal(it.discount(1000, 15), 850)",
          "equal(it.discount(999, 15), 849)",
        ),
      },
    },
  ],
  receipt: [
    {
      summary: "Added receipt(), built on money() and total().",
      files: {
        "src/receipt.js": [
          'import { money } from "./money.js";',
          'import { total } from "./total.js";',
          "",
          "export function receipt(items) {",
          '  const rows = items.map((item) => item.name + " " + money(total([item])));',
          '  return [...rows, "Total " + money(total(items))].join("\\n");',
          "}",
          "",
        ].join("\n"),
        "test/receipt.test.js": test(
          "receipt",
          "lists the items and the total",
          'equal(it.receipt([{ name: "Tea", cents: 250, count: 2 }]), "Tea $5.00\\nTotal $5.00")',
        ),
      },
    },
  ],
};
