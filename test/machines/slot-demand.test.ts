import { expect, test } from "vitest";
import { slotDemand } from "../../machines/slot-demand.js";

/** Each line is "ID STATE AFTER...". The answer is the sessions with setup, those without, and the gates. */
function demand(rows: string[], { jobs = 8, rigor = "standard", owns = [] } = {}) {
  const parsed = rows.map((row) => row.split(" "));
  const specs = parsed.map(([id, , ...after]) => ({ id, after, owns, uses: [] }));
  const lines = new Map(
    parsed.map(([id, state]) => [id, { state, next: "build", step: 0, holding: state === "build", setbacks: [] }]),
  );
  const board = { specs, lines, jobs, milestones: [], approved: [], working: new Set(), isTipRed: false };
  return Object.values(slotDemand(board, { repo: undefined, rigor, gateJobs: 2 }));
}

const CHAIN = ["a build", "b waiting a", "c waiting b", "d waiting c"];
const FAN = ["a build", "b waiting a", "c waiting a", "d waiting a"];

test.each([
  ["a chain needs one builder's slot and one reviewer's", CHAIN, {}, [1, 1, 1]],
  ["a reviewer who runs the code needs setup too", CHAIN, { rigor: "full" }, [2, 0, 1]],
  ["lines that are not reviewed need no reviewer's slot", CHAIN, { rigor: "express" }, [1, 0, 1]],
  ["a plan that fans out needs slots for its next wave", FAN, {}, [3, 1, 2]],
  ["there are never more than the jobs", FAN, { jobs: 2 }, [2, 0, 2]],
  ["lines that own the same paths go one at a time", ["a build", "b waiting", "c waiting"], { owns: ["x"] }, [1, 1, 1]],
  ["lines behind a failed one need nothing", ["a build", "b failed", "c waiting b"], {}, [0, 0, 1]],
  ["the end of the plan needs nothing", ["a merged", "b review a"], {}, [0, 0, 0]],
])("%s", (_, rows, options, expected) => {
  expect(demand(rows, options)).toEqual(expected);
});
