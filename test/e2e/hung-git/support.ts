import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { workspace } from "../../support/workspace.js";

export const HANG = 'echo $$ >>"$T/pids"; mark hanging; exec sleep 600';

/** A repository whose `.dat` files go through a filter, which is the script `filter` in one direction. */
export function filtered(direction: "smudge" | "clean", body: string, settings = {}) {
  const repo = workspace({ ".gitattributes": "*.dat filter=slow\n", "a.dat": "1\n" });
  repo.configure({ rigor: "express", ...settings });
  repo.useAgent({ build: "echo work >b.dat" });
  repo.script("filter", body);
  repo.git("config", `filter.slow.${direction}`, "filter %f");
  const isAlive = (pid: string) =>
    /^[^Z]/.test(execFileSync("sh", ["-c", 'ps -o stat= -p "$1" || true', "sh", pid], { encoding: "utf8" }));
  return { ...repo, leftRunning: () => repo.noted("pids").filter(isAlive) };
}

export async function expectToCarryOn(repo) {
  repo.script("filter", "exec cat");
  expect((await repo.autobuild("run")).exitCode).toBe(0);
  expect(repo.read("b.dat")).toBe("work\n");
}
