import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ledgerFolder } from "../storage/paths.js";
import type { BatchProcess } from "./batch-process.js";
import type { Repository } from "./repository.js";
import { gitBatch } from "./run-git.js";

const ENTRY = "worktrees/autobuild-pins";
const HEAD = `${ENTRY}/HEAD`;
/** The date is long past, so that `git log --all` comes to the chain after the user's own commits. */
const AUTHOR = "autobuild pins <autobuild@localhost> 946684800 +0000";
const PARENTS_PER_LINK = 100;

/**
 * Keeps commits reachable without a ref. Each link is an empty commit whose parents are the link before it and what
 * it keeps. The last link is the HEAD of an empty, locked worktree, which `git gc` starts from and no push looks at.
 * Only the holder of the pins' lock may use it.
 */
export class PinChain {
  private readonly entry: string;
  private readonly worktree: string;
  private readonly updates: BatchProcess;
  private lastWritten: string | undefined;

  constructor(private readonly repo: Repository) {
    this.entry = join(repo.commonDir, ENTRY);
    this.worktree = join(ledgerFolder(repo.commonDir), "pinned-work");
    // With reftable, an update from another worktree moves that one's HEAD. A reflog would keep what is unpinned.
    const update = ["-c", "core.logAllRefUpdates=false", "update-ref", "--stdin", "--no-deref"];
    this.updates = gitBatch(update, repo.commonDir, { GIT_DIR: this.entry });
  }

  /** The last link. Unset if there is none yet, or if someone has removed, moved or used the worktree. */
  async head(): Promise<string | undefined> {
    const head = this.isRegistered() ? await this.repo.resolve(HEAD) : undefined;
    if (!head || head === this.lastWritten) return head;
    return (await this.repo.read(head))?.includes(`\nauthor ${AUTHOR}\n`) ? head : undefined;
  }

  async add(head: string, commit: string, message: string): Promise<void> {
    const tree = await this.repo.treeOf(head);
    const link = await this.repo.commit({ tree, parents: [head, commit], message, author: AUTHOR });
    try {
      await this.moveTo(link, head);
    } catch (error) {
      // The git of a killed process may finish its update after the lock has passed on.
      const now = await this.head();
      if (!now || now === head) throw error;
      await this.add(now, commit, message);
    }
  }

  /** Starts a new chain that keeps just these commits, and returns its last link. */
  async replace(commits: string[]): Promise<string> {
    const tree = await this.repo.emptyTree();
    const link = (parents: string[]): Promise<string> =>
      this.repo.commit({ tree, parents, message: "Keep the pinned work of autobuild", author: AUTHOR });
    let head = await link([]);
    for (let at = 0; at < commits.length; at += PARENTS_PER_LINK)
      head = await link([head, ...commits.slice(at, at + PARENTS_PER_LINK)]);
    if (!this.isRegistered()) this.register(head);
    await this.moveTo(head);
    return head;
  }

  remove(): void {
    for (const path of [this.entry, this.worktree]) rmSync(path, { recursive: true, force: true });
  }

  close(): Promise<void> {
    return this.updates.close();
  }

  /** With `from`, only if HEAD is still there. */
  private async moveTo(link: string, from?: string): Promise<void> {
    // We are the only writer, so these were left by a killed process.
    for (const lock of ["HEAD.lock", "reftable/tables.list.lock"]) rmSync(join(this.entry, lock), { force: true });
    const update = ["update", "HEAD", link, ...(from ? [from] : [])].join(" ");
    await this.updates.ask(`start\n${update}\ncommit\n`, ({ tail }) => tail.endsWith("commit: ok\n"));
    this.lastWritten = link;
  }

  private isRegistered(): boolean {
    const isWhole = ["HEAD", "commondir", "gitdir", "locked"].every((name) => existsSync(join(this.entry, name)));
    return isWhole && readFileSync(join(this.entry, "gitdir"), "utf8") === `${this.worktree}/.git\n`;
  }

  /** Writes the files of gitrepository-layout(5). An entry that is there keeps its HEAD, and a new one appears whole. */
  private register(head: string): void {
    const isNew = !existsSync(join(this.entry, "HEAD"));
    const folder = isNew ? `${this.worktree}.new` : this.entry;
    const usesReftable = existsSync(join(this.repo.commonDir, "reftable"));
    for (const path of [usesReftable ? join(folder, "reftable") : folder, this.worktree, dirname(this.entry)])
      mkdirSync(path, { recursive: true });
    writeFileSync(join(this.worktree, ".git"), `gitdir: ${relative(this.worktree, this.entry)}\n`);
    const files = {
      ...(isNew && { HEAD: usesReftable ? "ref: refs/heads/.invalid" : head }),
      commondir: "../..",
      locked: "it keeps the work of autobuild's runs from git gc; `autobuild clean` removes it",
      gitdir: `${this.worktree}/.git`,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), `${text}\n`);
    if (!isNew) return;
    rmSync(this.entry, { recursive: true, force: true });
    renameSync(folder, this.entry);
  }
}
