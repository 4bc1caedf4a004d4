import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { findProgram } from "../../runners/process/find-program.js";
import { cafe, SERVE } from "../e2e/support.js";

function useProgram(repo, name, program = name) {
  rmSync(join(repo.bin, name), { force: true });
  symlinkSync(findProgram(program, { PATH: inject("outerPath") }), join(repo.bin, name));
}

/** Runs a script in the checkout, with the workspace's own PATH and HOME. */
async function shell(repo, script) {
  const { exitCode, stdout, stderr } = await repo.start([], { through: ["sh", "-ec", script] }).done;
  expect(exitCode, stderr).toBe(0);
  return stdout.trim();
}

test("in a reftable repository, worktrees have a HEAD and the branches, and delivered commits their parents", async () => {
  const repo = cafe({
    build: `git log --format=%s HEAD main >>"$T/log"; echo 1 >$LINE.txt`,
    verify: ["git rev-parse --verify HEAD"],
    rigor: "standard",
    branch: "done",
  });
  useProgram(repo, "git", inject("newGit"));
  await shell(repo, "rm -rf .git; git init -q --ref-format=reftable; git add -A; git commit -qm Start");
  repo.write(".git/hooks/pre-commit", "#!/bin/sh\ngit rev-parse --verify HEAD\n", 0o755);
  const lines = [
    { id: "a", title: "Add a" },
    { id: "b", title: "Add b", after: ["a"] },
  ];

  const { exitCode, stdout, stderr } = await repo.autobuild("run", repo.plan({ lines }));

  expect(exitCode, stdout + stderr).toBe(0);
  expect(repo.noted("log")[0]).toBe("Start");
  expect(await shell(repo, "git gc -q --prune=now; git fsck --no-dangling; git rev-list --count done")).toBe("3");
  expect((await repo.autobuild("clean", "--yes")).exitCode).toBe(0);
  expect(await shell(repo, "git merge -q --ff-only done; cat a.txt b.txt")).toBe("1\n1");
});

test("git lfs works in a worktree, and neither installs into the user's config nor prunes their content", async () => {
  const repo = cafe({
    setup: ["git lfs install"],
    build: `rm big.bin; git checkout -- big.bin; cat big.bin >"$T/seen"; git lfs prune; echo new >new.bin; ${SERVE}`,
    verify: ["git lfs install && grep -q new new.bin"],
  });
  useProgram(repo, "git-lfs");
  await shell(
    repo,
    "git lfs install --local; git lfs track '*.bin'; echo big >big.bin; git add -A; git commit -qm Big",
  );
  const state = () => [readFileSync(join(repo.env.HOME, ".gitconfig"), "utf8"), repo.read(".git/config")];
  const before = state();

  expect((await repo.serve()).exitCode).toBe(0);

  expect([repo.noted("seen"), repo.read("new.bin"), state()]).toEqual([["big"], "new\n", before]);
  expect(await shell(repo, "git lfs fsck")).toContain("OK");
});
