import { expect, test } from "vitest";
import { oneShotPlan } from "../../briefs/plans/plan.js";
import { type PlanFacts, planBrief } from "../../briefs/roles/plan-brief.js";

const facts: PlanFacts = {
  worktree: "/slot/app",
  goal: "Let users export their data",
  gates: ["npm test"],
  reserved: ["AGENTS.md"],
  jobs: 3,
};
const line = (id: string, title: string) => ({ ...oneShotPlan(title).lines[0], id, milestone: "core" });

test.each<[string, Partial<PlanFacts>]>([
  ["plan", {}],
  [
    "plan-file",
    {
      resultPath: "/plans/result.json",
      gates: [],
      given: {
        goal: facts.goal,
        context: "Dates are UTC.",
        milestones: [{ id: "core", checkpoint: false }],
        lines: [
          line("T1", "Add the rows"),
          { ...line("T2", "Add the endpoint"), after: ["T1"], accept: ["It streams"] },
        ],
      },
      lastTry: { fault: "These items are missing: T2.", answer: { lines: [{ id: "T1" }] } },
    },
  ],
])("the %s brief reads as it did", async (name, more) => {
  await expect(planBrief({ ...facts, ...more })).toMatchFileSnapshot(`rendered/${name}.md`);
});
