import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Repository } from "../git/repository.js";
import { ledgerFolder } from "../ledger/ledger.js";

/** All else in a worktree's git folder is what a session left: a rebase, a lock, sparse patterns, its own config. */
const LASTING = new Set(["HEAD", "commondir", "gitdir", "locked", "index", "logs", "modules", "reftable"]);

/**
 * Makes `path` a locked worktree of the repository, detached at `head`, with no operation under way. Its files stay.
 *
 * This writes the files that gitrepository-layout(5) describes. `git worktree add` cannot adopt a folder that has work
 * in it, and two of them at once can trip over each other's half-written entries.
 */
export async function register(repo: Repository, path: string, gitDir: string, head: string): Promise<void> {
  const link = join(path, ".git");
  const entries = existsSync(gitDir) ? readdirSync(gitDir) : [];
  const isWhole = ["HEAD", "commondir", "gitdir", "locked"].every((name) => entries.includes(name));
  if (!isWhole) createGitDir(repo, gitDir, link, head);
  for (const name of entries) if (isWhole && !LASTING.has(name)) rmSync(join(gitDir, name), { recursive: true });

  const pointer = `gitdir: ${gitDir}\n`;
  if (!statSync(link, { throwIfNoEntry: false })?.isFile() || readFileSync(link, "utf8") !== pointer) {
    mkdirSync(path, { recursive: true });
    rmSync(link, { recursive: true, force: true });
    writeFileSync(link, pointer);
  }
  if (readFileSync(join(gitDir, "HEAD"), "utf8") !== `${head}\n`) {
    await repo.setOwnRef(`worktrees/${basename(gitDir)}/HEAD`, head);
  }
  // A builder's commit messages are not for the next session, which may be its reviewer.
  rmSync(join(gitDir, "logs", "HEAD"), { force: true });
}

/** Where the worktree was when it was registered, if that is in `folder`. */
export function registeredPath(gitDir: string, folder: string): string | undefined {
  const file = join(gitDir, "gitdir");
  const path = existsSync(file) ? dirname(readFileSync(file, "utf8").trimEnd()) : undefined;
  return path && dirname(path) === folder ? path : undefined;
}

function createGitDir(repo: Repository, gitDir: string, link: string, head: string): void {
  const draft = join(ledgerFolder(repo.commonDir), `new-${basename(gitDir)}`);
  const usesReftable = existsSync(join(repo.commonDir, "reftable"));
  mkdirSync(usesReftable ? join(draft, "reftable") : draft, { recursive: true });
  const files = {
    HEAD: usesReftable ? "ref: refs/heads/.invalid" : head,
    commondir: "../..",
    gitdir: link,
    locked: "a slot of autobuild",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(draft, name), `${text}\n`);
  rmSync(gitDir, { recursive: true, force: true });
  mkdirSync(dirname(gitDir), { recursive: true });
  renameSync(draft, gitDir);
}
