import { expect, test } from "vitest";
import { fleet, line } from "./fleet/fleet.js";

const commitOn = (branch: string) =>
  `git checkout -qb ${branch}; echo new >${branch}.txt; git add -A; git commit -qm ${branch}`;

test("commits on a branch that a session has left are saved and named, and no other branch is", async () => {
  const repo = fleet();
  repo.useAgent({ build: `git branch backup; ${commitOn("left")}; git checkout -q backup; ${commitOn("last")}` });

  const { json } = await repo.run({ lines: [line("a")] });
  repo.git("gc", "-q", "--prune=now");

  expect(repo.filesOn()).toEqual(["README.md", "last.txt"]);
  expect(json.warnings).toEqual([expect.stringContaining("git branch left ")]);
  expect(repo.git("show", `${json.warnings[0].split(" ").at(-1)}:left.txt`)).toBe("new");
});
