import { expect, test } from "vitest";
import { engine, line } from "./harness.js";

/** `b` passes its review and waits for a person, since it changes a reserved file. Meanwhile `a` merges a conflict. */
async function repaired(repairs: Record<string, string>[], meanwhile?: (fleet) => unknown) {
  const lines = [line("a"), line("b", { title: "Change own.txt" })];
  const plan = { lines, jobs: 2, rigor: "standard", reserved: ["own.txt"] };
  const fleet = await engine(plan, {
    async agent({ line, brief }) {
      if (brief.role === "review") return undefined;
      if (brief.role === "repair") return { writes: repairs.shift() };
      if (line === "b") return { writes: { shared: "b\n", "own.txt": "b\n" } };
      await fleet.when(() => fleet.states().b === "blocked");
      return { writes: { shared: "a\n" } };
    },
    gate: (_, files) => !files.includes("slip") || files.includes("mend"),
  });
  await fleet.drive();
  meanwhile?.(fleet);
  await fleet.ask({ type: "approve", line: "b" });
  await fleet.drive();
  expect(fleet.states()).toEqual({ a: "merged", b: "merged" });
  return fleet.requests.flatMap(({ line, brief }) => (line === "b" && brief.role === "review" ? brief.facts : []));
}

const paths = (diff) => diff.map(({ path }) => path).sort();

test("after repairs, the reviewer is shown all that they did, and not what was approved", async () => {
  const reviews = await repaired([{ shared: "a\nb\n", slip: "1\n" }, { mend: "2\n" }]);
  const [first, last] = [reviews[0], reviews.at(-1)];

  expect(first.repair).toBeUndefined();
  expect(last.repair).toMatchObject({ approved: first.commit, conflicts: ["shared"] });
  expect(paths(last.repair.diff)).toEqual(["mend", "shared", "slip"]);
  expect(paths(last.diff)).toEqual(["mend", "own.txt", "shared", "slip"]);
});

test("words that the approving reviewer did not see call for a whole review", async () => {
  const reviews = await repaired([{ shared: "a\nb\n" }], ({ run }) =>
    run.emit({ type: "decision", by: "user", text: "Use tabs" }),
  );

  expect(reviews.map(({ repair }) => repair)).toEqual([undefined, undefined]);
});
