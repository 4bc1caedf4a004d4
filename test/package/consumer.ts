// Compiled, never run: in a strict project that has the package and nothing of its development dependencies.
import { defineRunner, type LogTail, Project, type RequestResult, type RunStatus, UserError } from "autobuild-fleet";

defineRunner("mine", ({ role }) => (role === "review" ? { verdict: "approve" } : { summary: "Done", costUsd: 1 }));
defineRunner("silent", async ({ log }) => log("Nothing to say"));
// @ts-expect-error
defineRunner("unsure", () => ({ verdict: "maybe" }));

const project = await Project.open();
const plan = await project.keepPlan({ goal: "Greet", lines: [{ id: "greet", title: "Greet" }] });
const run = await project.start({ plan, settings: { runner: "mine", jobs: 2, verify: ["true"] } });
// @ts-expect-error
await project.start({ plan, settings: { jbos: 2 } });
await run.editPlan([{ id: "greet", accept: ["It is polite"] }]);

for await (const event of run.events({ from: "now" })) {
  if (event.type === "line") console.log(event.id.toFixed(), event.line, event.state);
  // @ts-expect-error
  else console.log(event.state);
}
export const status: RunStatus = await run.drive();
export const fixOf = (error: unknown): string | false => error instanceof UserError && error.fix;

const other = await (await Project.open(".", { forAgent: true })).run("id");
export const tail: LogTail = other.logTail("greet", { bytes: 100, from: other.logTail().end });
await other.decide("Keep it short", "user");
await project.clean({ slot: "1", run: other.id, force: true, confirm: ({ taken }) => taken.length > 0 });
export const faults: number = (await Project.doctor(".")).faults;
export const answer: RequestResult = await other.release("greet", { done: true });

// @ts-expect-error
other.rows;
// @ts-expect-error
project.repo;
