import { symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { fleet, line, WRITE } from "../e2e/fleet/fleet.js";

const TITLES = [
  "Add a cart.",
  "API keys rotate",
  "Re-enable the cache...",
  "WIP: Éclair's page",
  "fix(core): Stop the leak",
  "api: add paging",
  `Explain ${"everything ".repeat(12)}`,
];
const SUMMARY = `See ${"src/deep/".repeat(20)}file.ts\\nRefs: ${"words ".repeat(30)}`;

const STRICT = `extends: ["@commitlint/config-conventional"]
rules:
  type-enum:
    - 2
    - always
    - - feature
      - fix
  header-max-length: [2, always, 50]
  body-max-line-length: [2, always, 60]
`;

test.each([
  ["commitlint.config.mjs", 'export default { extends: ["@commitlint/config-conventional"] };', TITLES],
  [".commitlintrc.yaml", STRICT, TITLES.slice(-2)],
])("messages pass commitlint with %s, whatever the history is like", async (name, config, titles) => {
  const repo = fleet({ [name]: config, ".gitignore": "node_modules\n" });
  symlinkSync(resolve("node_modules"), repo.path("node_modules"));
  const hook = '#!/bin/sh\nexec "$CHECKOUT/node_modules/.bin/commitlint" --cwd "$CHECKOUT" <"$1"\n';
  repo.write(".git/hooks/commit-msg", hook, 0o755);
  repo.useAgent({ build: `${WRITE}; result '{"summary":"${SUMMARY}"}'` });
  const lines = titles.map((title, at) => line(`l${at}`, { title }));

  const { json } = await repo.run({ branch: "topic", lines });
  const undone = await repo.autobuild("undo", "l1", "--json");

  expect([json.delivery.held, undone.json.delivery.held]).toEqual([null, null]);
  expect(repo.git("rev-list", "--count", "main..topic")).toBe(`${titles.length + 1}`);
});
