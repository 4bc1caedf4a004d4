import { expect, test } from "vitest";
import { fleet, line } from "./fleet.js";

test("a hook finds the plain files beside it, also where git says that the hooks are", async () => {
  const repo = fleet();
  repo.write(".git/hooks/common.sh", 'check() { echo checked >>"$T/hooks"; }\n');
  repo.write(".git/hooks/pre-commit", '#!/bin/sh\n. "$(git rev-parse --git-path hooks)/common.sh"\ncheck\n', 0o755);

  const { exitCode } = await repo.run({ lines: [line("a")] });

  expect([exitCode, repo.noted("hooks")]).toEqual([0, ["checked"]]);
});
