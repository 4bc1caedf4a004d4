import fc from "fast-check";
import { expect, test } from "vitest";
import { overlap } from "../../briefs/common/globs.js";
import { Holders } from "../../machines/holders.js";

const segment = fc.constantFrom(
  "a",
  "b",
  "c",
  "a.ts",
  "*",
  "**",
  "*.ts",
  "**.ts",
  "?",
  "[ab]",
  "{a,b/c}",
  "@(a|b)",
  ".",
);
const glob = fc.array(segment, { minLength: 1, maxLength: 4 }).map((segments) => segments.join("/"));
const claims = fc.record({
  owns: fc.array(glob, { maxLength: 2 }),
  uses: fc.subarray(["db", "gpu"], { maxLength: 1 }),
  repo: fc.constantFrom(undefined, undefined, "other"),
});

test("the index finds the same holder as a comparison with each in turn", () => {
  const agrees = fc.property(claims, fc.array(claims, { maxLength: 8 }), (spec, drawn) => {
    const holders = drawn.map((each, at) => ({ ...each, id: `l${at}` }));
    const first = holders.find(
      ({ uses, owns, repo }) =>
        uses.some((name) => spec.uses.includes(name)) ||
        (repo === spec.repo && owns.some((held) => spec.owns.some((own) => overlap(held, own)))),
    );
    expect(new Holders(holders).clashWith(spec)?.holder).toBe(first?.id);
  });
  fc.assert(agrees, { seed: 1, numRuns: 3_000 });
});
