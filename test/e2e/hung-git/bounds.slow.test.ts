import { expect, test } from "vitest";
import { expectToCarryOn, filtered, HANG } from "./support.js";

test("git that does nothing is ended and named, the session's work stays, and the next run carries on", async () => {
  const repo = filtered("clean", `[ "$1" = b.dat ] || exec cat; ${HANG}`, { idle: "5s" });

  const { exitCode, stderr } = await repo.autobuild("Do some work");

  expect([exitCode, repo.leftRunning()]).toEqual([2, []]);
  expect(stderr).toMatch(/`git [\w-]+` did nothing for 10s.*filter/);
  repo.useAgent({});
  await expectToCarryOn(repo);
});

test("a slow checkout that makes progress is not cut short", async () => {
  const trickle =
    '[ -e "$T/done" ] || for n in 1 2 3 4 5 6 7; do echo $n >"$T/download"; sleep 2; done; mark done; exec cat';
  const repo = filtered("smudge", trickle, { idle: "5s" });

  expect((await repo.autobuild("Do some work")).exitCode).toBe(0);
});
