import { expect, test } from "vitest";
import { until, workspace } from "../support/workspace.js";

const line = (id: string, ...after: string[]) => ({ id, title: `Write ${id}`, after });

/** One line and then two, with a slow setup. The first line lasts until the test marks `go`. */
function fanningOut(inSpare: string) {
  const repo = workspace();
  repo.script(
    "install",
    `slot=$(basename "$(dirname "$PWD")"); echo "$slot" >>"$T/setups"
if [ "$slot" = agent-1 ]; then sleep 1.1; else ${inSpare}; fi`,
  );
  repo.useAgent({ build: 'await go; echo done >"$LINE"' });
  const lines = [line("a"), line("b", "a"), line("c", "a")];
  const plan = repo.plan({ jobs: 4, rigor: "express", setup: [{ run: "install", inputs: [] }], lines });
  return { repo, run: repo.start(["run", plan]) };
}

test("the next wave's slot is set up while the first line is built", async () => {
  const { repo, run } = fanningOut("mark ready");

  await repo.marked("ready");
  repo.mark("go");

  expect((await run.done).exitCode).toBe(0);
  expect(repo.noted("setups")).toEqual(["agent-1", "agent-2"]);
});

test("a spare whose setup hangs does not keep the run from ending", async () => {
  const { repo, run } = fanningOut("await never");

  await until(() => repo.noted("setups").length === 2);
  repo.mark("go");

  expect((await run.done).exitCode).toBe(0);
});
