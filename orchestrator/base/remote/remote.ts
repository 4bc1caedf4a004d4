import { firstLine } from "../../../briefs/common/text.js";
import { UserError } from "../../../briefs/common/user-error.js";
import type { Repository } from "../git/repository.js";
import { masker } from "../secrets/mask.js";
import { hasLfsContent } from "./lfs.js";

/** How git and Git LFS exit when a remote refuses or hangs up. */
const FAILURES = [1, 2, 128, 141];
/** What a push says when someone else's came first. */
const OVERTAKEN =
  /stale info|fetch first|non-fast-forward|cannot lock ref|failed to (update|lock)|atomic transaction failed|incorrect old value|reference already exists/;

/** What a fetch says when another has just moved the same ref. */
const CONTENDED = /cannot lock ref|unable to update local ref|incorrect old value|reference already exists/;

/** One ref to set on the remote, only if it still is what we last saw there. */
export interface RefUpdate {
  ref: string;
  /** Unset when there was no such ref. */
  from: string | undefined;
  to: string;
}

export class RemoteError extends UserError {
  constructor(remote: string, output: string) {
    const [telling] = [/^(?:fatal|remote).*/m, /^(?:!|error).*/m].flatMap((row) => row.exec(output) ?? []);
    const said = masker([])(telling ?? firstLine(output));
    super({
      code: "remote-failed",
      problem: `The remote ${remote} cannot be reached, or refuses: ${said.replaceAll("\t", " ")}`,
      fix: `See that \`git fetch ${remote}\` and \`git push ${remote}\` work without asking for anything.`,
    });
  }
}

export function unlessUnreachable(error: unknown): void {
  if (!(error instanceof RemoteError)) throw error;
}

/** A git remote. Whatever goes wrong between here and there is a `RemoteError`. */
export class Remote {
  constructor(
    private readonly repo: Repository,
    readonly name: string,
    private readonly signal?: AbortSignal,
  ) {}

  async exists(): Promise<boolean> {
    return (await this.repo.git(["remote"])).stdout.split("\n").includes(this.name);
  }

  /** Where this clone keeps the remote's branch. */
  trackingRef(branch: string): string {
    return `refs/remotes/${this.name}/${branch}`;
  }

  /** Unset for a remote with no commits. */
  async defaultBranch(): Promise<string | undefined> {
    return /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(
      (await this.git(["ls-remote", "--symref", this.name, "HEAD"])).output,
    )?.[1];
  }

  async branches(): Promise<string[]> {
    const { output } = await this.git(["ls-remote", "--heads", this.name]);
    return [...output.matchAll(/^\w+\trefs\/heads\/(\S+)$/gm)].map(([, name = ""]) => name);
  }

  /** Brings branches up to date, and `others` as refspecs say. A branch that the remote does not have is no error. */
  async fetch(branches: string[], others: string[] = []): Promise<void> {
    const refspecs = branches.map((branch) => `+refs/heads/${branch}*:${this.trackingRef(branch)}*`);
    const fetch = [
      "fetch",
      "-q",
      "--prune",
      "--no-tags",
      "--no-write-fetch-head",
      "--no-recurse-submodules",
      "--refmap=",
    ];
    // The user's editor, or another run, may be fetching the same branch.
    const first = await this.git([...fetch, this.name, ...refspecs, ...others], CONTENDED);
    if (!first.isOk) await this.git([...fetch, this.name, ...refspecs, ...others]);
  }

  /** For when what was last fetched will do. */
  async fetchIfReachable(branches: string[]): Promise<void> {
    await this.fetch(branches).catch(unlessUnreachable);
  }

  /** Compare-and-swap: all of the updates or, if any ref has moved, none. Tells which. It runs no hook. */
  async push(updates: RefUpdate[], { dryRun = false } = {}): Promise<boolean> {
    // Git LFS relies on the pre-push hook to upload what the commits point to.
    if (!dryRun && (await hasLfsContent(this.repo)))
      await this.git(["lfs", "push", this.name, ...updates.map(({ to }) => to)]);
    const leases = updates.map(({ ref, from = "" }) => `--force-with-lease=${ref}:${from}`);
    const options = [
      "-q",
      "--porcelain",
      "--no-verify",
      "--no-follow-tags",
      "--recurse-submodules=no",
      ...(updates.length > 1 ? ["--atomic"] : []),
      ...(dryRun ? ["--dry-run"] : []),
    ];
    return (
      await this.git(
        ["push", ...options, ...leases, this.name, ...updates.map(({ ref, to }) => `${to}:${ref}`)],
        OVERTAKEN,
      )
    ).isOk;
  }

  private async git(args: string[], tolerated?: RegExp): Promise<{ isOk: boolean; output: string }> {
    this.signal?.throwIfAborted();
    const { exitCode, stdout, stderr } = await this.repo.git(args, { allow: FAILURES }).catch((error: unknown) => {
      this.signal?.throwIfAborted();
      const hasHung = error instanceof UserError && error.code === "git-timed-out";
      throw hasHung ? new RemoteError(this.name, "it timed out") : error;
    });
    this.signal?.throwIfAborted();
    const output = stdout + stderr;
    if (exitCode !== 0 && !tolerated?.test(output)) throw new RemoteError(this.name, output);
    return { isOk: exitCode === 0, output };
  }
}
