import { expect, test } from "vitest";
import { cafe } from "../support.js";

/** Work that has landed, and that no mode has delivered: a file of the user's was in the way, and is gone now. */
async function undelivered() {
  const repo = cafe({ build: "mark building; await go; echo mocha >drinks.txt" });
  const run = repo.serve();
  await repo.marked("building");
  repo.write("drinks.txt", "water\n");
  repo.mark("go");
  expect((await run).json.delivery.held.reason).toContain("drinks.txt");
  repo.git("clean", "-fq", "drinks.txt");
  return repo;
}

test.each(["files", "commit", "branch"])(
  "a preview of %s changes nothing, and is empty once delivered",
  async (mode) => {
    const repo = await undelivered();
    const state = () => [repo.git("for-each-ref", "refs/heads"), repo.git("status", "--porcelain")];
    const preview = async () => (await repo.autobuild("deliver", mode, "--check", "--json")).json.changes;
    const before = state();

    expect(await preview()).toEqual([{ path: "drinks.txt", action: "add" }]);
    expect(state()).toEqual(before);

    expect((await repo.autobuild("deliver", mode)).exitCode).toBe(0);
    expect(state()).not.toEqual(before);
    expect(await preview()).toEqual([]);
  },
);
