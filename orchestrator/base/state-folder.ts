import { createHash } from "node:crypto";
import { mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { UserError } from "../../briefs/common/user-error.js";
import type { Location } from "./git/locate.js";

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 10);
}

export function stateFolderPath(): string {
  const configured = process.env.XDG_STATE_HOME;
  // No "Application Support" on macOS: a space in a worktree's path breaks too many build scripts.
  return join(configured && isAbsolute(configured) ? configured : join(homedir(), ".local", "state"), "autobuild");
}

/** Where slots, notes and machine-wide locks live. It is created on first use, closed to other users. */
export function stateFolder(): string {
  const folder = stateFolderPath();
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return realpathSync(folder);
  } catch (cause) {
    throw new UserError({
      code: "no-state-folder",
      problem: `The folder for worktrees, ${folder}, cannot be created.`,
      fix: "Set XDG_STATE_HOME to a folder that you can write to.",
      cause,
    });
  }
}

/** The repository's name, which is the same from each of its worktrees. */
export function repositoryName({ commonDir }: Location): string {
  const name = basename(commonDir);
  return name.startsWith(".") ? basename(dirname(commonDir)) || "repository" : name.replace(/\.git$/, "");
}

/** Keyed by the common directory's real path, so that a repository that moves gets a new pool. */
export function poolFolder(repo: Location, all: Location[] = []): string {
  // Each list of a run's repositories also gets its own pool. The order counts, since the first one's ledger has the
  // slots' records.
  const beside = all.length > 1 ? all.map(({ root }) => root) : [];
  return join(
    stateFolder(),
    `${repositoryName(repo).replace(/[^\w.-]/g, "_")}-${shortHash([repo.commonDir, ...beside].join("\n"))}`,
  );
}
