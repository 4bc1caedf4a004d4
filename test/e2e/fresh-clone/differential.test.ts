import { test } from "vitest";
import { compareWithFreshClones } from "./differential.js";
import { make, npm, pnpm } from "./toolchains.js";

test.each([
  ["npm", npm, 3],
  ["pnpm", pnpm, 3],
  ["make", make, 8],
])("a reused slot of a %s project shows what a fresh clone shows", (_, toolchain, trees) =>
  compareWithFreshClones(toolchain, 1, trees),
);
