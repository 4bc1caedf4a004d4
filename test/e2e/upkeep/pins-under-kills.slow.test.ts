import { expect, test } from "vitest";
import { collectGarbage, pinsOf } from "../../orchestrator/git/pins-on-disk.js";
import { until } from "../../support/workspace.js";
import { fleet, line } from "../fleet/fleet.js";

test("two runs that are killed again and again while they pin leave every pin whole", async () => {
  const repo = fleet();
  const lines = ["left", "right"].flatMap((side) =>
    [...Array(12).keys()].map((n) => line(`${side}-${n}`, { milestone: side })),
  );
  const plan = repo.plan({ lines, milestones: ["left", "right"].map((id) => ({ id, front: id })) });
  const startBoth = () => ["left", "right"].map((front) => repo.start(["run", plan, "--front", front]));

  for (let round = 0; round < 8; round++) {
    const before = repo.sessions().length;
    const runs = startBoth();
    await until(
      () => repo.sessions().length > before + (round % 4) || runs.every(({ child }) => child.exitCode !== null),
    );
    for (const { child } of runs) child.kill("SIGKILL");
    await Promise.all(runs.map(({ done }) => done));
  }
  const ends = await Promise.all(startBoth().map(({ done }) => done));
  collectGarbage(repo.git);

  expect(ends.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  expect(repo.git("fsck", "--strict")).toBe("");
  const commits = Object.values(pinsOf(repo));
  expect(commits.length).toBeGreaterThan(lines.length);
  for (const commit of commits) expect(repo.git("cat-file", "-t", commit)).toBe("commit");
});
