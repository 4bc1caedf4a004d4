import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import PQueue from "p-queue";
import { listSome } from "../../briefs/common/text.js";
import { together } from "../../briefs/common/together.js";
import type { Mask } from "../../runners/runner.js";
import { modeOf } from "../base/delivery-modes.js";
import { scanCheckout } from "../base/git/checkout.js";
import { CLOCK_LAG_MS, statsOf } from "../base/git/on-disk.js";
import type { Repository } from "../base/git/repository.js";
import { splitNul } from "../base/git/run-git.js";
import type { Ledger } from "../base/ledger/ledger.js";
import type { RunState } from "../base/ledger/run-state.js";
import { isSecretName } from "../base/secrets/secret-values.js";

/** Watches what all worktrees share. It reports a change and never reverts one: the user may have made it. */
export class Tripwire {
  private readonly queue = new PQueue({ concurrency: 1 });
  private config: string | undefined;
  private hooks: Map<string, number | undefined> | undefined;
  private hookFolders: string[] = [];
  /** Deleted by the user before we began. A deletion has no time but its folder's, which any new file moves. */
  private readonly deletedBefore: Set<string>;
  private readonly startedAt = Date.now();
  private stashLog: string | undefined;
  private stashes = new Map<string, string>();

  constructor(
    private readonly repo: Repository,
    private readonly run: RunState,
    private readonly mask: Mask,
    private readonly ledger: Ledger,
  ) {
    this.deletedBefore = new Set(run.record.origin.uncommitted.filter((path) => !statsOf(repo.root, path)));
  }

  /** Call it before and after anything that may run git. It launches nothing unless something has changed. */
  check(): Promise<void> {
    return this.queue.add(async () => {
      if (!this.hooks) this.hookFolders = await this.findHookFolders();
      await this.checkConfig();
      await this.checkStash();
      await this.checkHooks();
    });
  }

  /** Uncommitted changes in the user's checkout that were made after a moment. */
  async editedSince(time: number): Promise<string[]> {
    return this.notDelivered((await this.edits()).filter(({ at }) => at >= time).map(({ path }) => path));
  }

  /** Reports what changed in the user's checkout while one of the sessions since a moment was running. */
  async checkCheckout(since: number): Promise<void> {
    const sessions = this.run.ledger.sessions().filter(({ startedAt }) => startedAt >= since);
    // A delivery after the last session has looked already, if it found nothing but the tip's own files.
    const { delivered, tip, withUserEdits, marked = [] } = this.run.record;
    const isOnlyLine = this.run.lines.size === 1 && this.run.openSpecs().length === 0;
    const isKnownClean = isOnlyLine && delivered.files?.commit === tip && !withUserEdits && marked.length === 0;
    if (sessions.length === 0 || (isKnownClean && this.run.ledger.landings().at(-1)?.commit === tip)) return;
    const isInSession = (at: number): boolean =>
      sessions.some(({ startedAt, endedAt = at }) => at >= startedAt && at <= endedAt + CLOCK_LAG_MS);
    const paths = await this.notDelivered(
      (await this.edits()).filter(({ at }) => isInSession(at)).map(({ path }) => path),
    );
    if (paths.length > 0)
      this.run.warn(
        "checkout-changed",
        `Your checkout changed while an agent was at work: ${listSome(paths)}. If that was not you, look at it.`,
      );
  }

  /** Also those that had uncommitted edits at the start, since throwing an edit away leaves the file clean. */
  private async edits(): Promise<{ path: string; at: number }[]> {
    const { changed, untracked } = await scanCheckout(this.repo);
    const changedAt = (path: string): number => statsOf(this.repo.root, path)?.ctimeMs ?? changedAt(dirname(path));
    const paths = new Set([...changed, ...untracked, ...this.run.record.origin.uncommitted]);
    const isNews = (path: string): boolean => !this.deletedBefore.has(path) || Boolean(statsOf(this.repo.root, path));
    return [...paths].filter(isNews).map((path) => ({ path, at: changedAt(path) + CLOCK_LAG_MS }));
  }

  /** Leaves out the paths that this run, or one beside it, may have delivered into the checkout. */
  private async notDelivered(paths: string[]): Promise<string[]> {
    if (paths.length === 0) return [];
    const left = new Set(paths);
    for (const { id, settings } of this.ledger.runs(this.repo.root)) {
      const run = this.ledger.of(id);
      const isActive = id === this.run.id || (run.lastEvent()?.at ?? 0) >= this.startedAt;
      if (modeOf(settings).hasOwnBranch || !isActive) continue;
      for (const { parent, commit } of run.landings()) {
        for (const { path } of await this.repo.changes(parent, commit)) left.delete(path);
      }
    }
    return [...left];
  }

  private async checkHooks(): Promise<void> {
    const hooks = this.hookFolders
      .filter((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
      .filter((path) => !path.endsWith(".sample"));
    const stamp = (path: string): number | undefined => lstatSync(path, { throwIfNoEntry: false })?.ctimeMs;
    const [before, now] = [this.hooks, new Map(hooks.map((path) => [relative(this.repo.root, path), stamp(path)]))];
    this.hooks = now;
    if (!before) return;
    const changed = await this.notDelivered(
      [...new Set([...before.keys(), ...now.keys()])].filter((path) => before.get(path) !== now.get(path)),
    );
    if (changed.length > 0)
      this.run.warn("hooks-changed", `The repository's git hooks changed during the run: ${listSome(changed)}.`);
  }

  /** `core.hooksPath` may be set in any config file, so git is asked. A change to it is reported as config. */
  private async findHookFolders(): Promise<string[]> {
    const { stdout } = await this.repo.git(
      ["config", "-z", "--type=path", "--show-scope", "--get-all", "core.hooksPath"],
      { allow: [1, 128] },
    );
    // Our own launches switch hooks off on the command line.
    const named = splitNul(stdout).filter((_, at, fields) => at % 2 === 1 && fields[at - 1] !== "command");
    return [join(this.repo.commonDir, "hooks"), ...named.slice(-1).map((path) => resolve(this.repo.root, path))];
  }

  private async checkConfig(): Promise<void> {
    const [before, now] = [this.config, this.read("config")];
    this.config = now;
    if (before === undefined || before === now) return;
    const [old, current] = await together([this.parseConfig(before), this.parseConfig(now)]);
    for (const key of new Set([...old.keys(), ...current.keys()])) {
      const value = old.get(key);
      if (value === current.get(key)) continue;
      const was =
        value === undefined
          ? "unset"
          : isSecretName(key) || key.endsWith(".extraheader")
            ? "set"
            : JSON.stringify(value);
      this.run.warn(
        "config-changed",
        this.mask(`The repository's git config changed during the run: ${key} was ${was}.`),
      );
    }
  }

  private async parseConfig(input: string): Promise<Map<string, string>> {
    const { stdout } = await this.repo.git(["config", "-z", "--list", "--file", "-"], { input, allow: [128] });
    const values = new Map<string, string>();
    for (const [key = "", ...lines] of splitNul(stdout).map((record) => record.split("\n"))) {
      values.set(key, [values.get(key) ?? [], lines].flat().join("\n"));
    }
    return values;
  }

  private async checkStash(): Promise<void> {
    const top = await this.repo.resolve("refs/stash");
    const log = `${top}${this.read("logs/refs/stash")}`;
    if (log === this.stashLog) return;
    this.stashLog = log;
    const listed = top ? (await this.repo.git(["log", "-g", "-z", "--format=%H %gs", "refs/stash", "--"])).stdout : "";
    const stashes = new Map(
      splitNul(listed).map((entry) => [entry.split(" ", 1)[0] ?? "", entry.replace(/^\w+ /, "")]),
    );
    for (const oid of stashes.keys()) await this.repo.pin(this.run.ref(`stash/${oid}`), oid);
    for (const [oid, message] of this.stashes) {
      if (stashes.has(oid)) continue;
      this.run.warn(
        "stash-saved",
        `The stash entry "${message}" vanished during the run. To get it back: git stash store ${oid}`,
      );
    }
    this.stashes = stashes;
  }

  private read(name: string): string {
    const path = join(this.repo.commonDir, name);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }
}
