import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** Each pin's commit by its name, read as the manual says. */
export function pinsOf({ root }: { root: string }): Record<string, string> {
  const folder = join(root, ".git/autobuild/pins");
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), "utf8").trim()]));
}

/** The revision from which all pinned work can be reached. */
export const ALL_PINNED = "worktrees/autobuild-pins/HEAD";

/** All that a user can do to make git forget what no ref names. */
export function collectGarbage(git: (...args: string[]) => unknown) {
  git("worktree", "prune", "--expire=now");
  git("reflog", "expire", "--expire=now", "--all");
  git("gc", "-q", "--prune=now");
}
