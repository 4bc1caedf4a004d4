import { describe, test } from "vitest";
import { compareWithFreshClones } from "./differential.js";
import { make, npm, pnpm } from "./toolchains.js";

describe.each(Object.entries({ npm, pnpm, make }))("%s", (_, toolchain) => {
  test.each([2, 3, 4])(
    "a reused slot shows what a fresh clone shows, through 20 trees of seed %i",
    (seed) => compareWithFreshClones(toolchain, seed, 20),
    900_000,
  );
});
