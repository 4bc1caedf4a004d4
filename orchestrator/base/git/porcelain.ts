import type { ChildProcess } from "node:child_process";
import type { SimpleGit } from "simple-git";
import { END_WHEN_ORPHANED, endGroup } from "../../../runners/process/cleanup/child-group.js";
import type { Repository } from "./repository.js";
import { GitError, gitEnvironment, nameOf, PRIVATE_SETTINGS } from "./run-git.js";
import { watchGit } from "./time-limits.js";

/** Its input is a pipe that closes when we die. It prints a newline, since simple-git waits 50 ms after a silent command. */
const WRAPPER = `
exec 3<&0 </dev/null
${END_WHEN_ORPHANED}
git "$@" 3<&-
status=$?; kill $!; echo >&2; exit $status`;

/**
 * simple-git has no option that starts git in a process group of its own, which our time limits need. Its plugin store
 * can do that, but is private, so package.json pins the library's exact version.
 */
interface PluginStore {
  append(type: "spawn.args", action: (args: string[]) => string[]): void;
  append(type: "spawn.options", action: (options: object) => object): void;
  append(type: "spawn.after", action: (_: unknown, task: { spawned: ChildProcess; commands: string[] }) => void): void;
}

export class PorcelainError extends GitError {
  constructor(
    args: string[],
    readonly exitCode: number,
    readonly stdout: string,
    stderr: string,
  ) {
    super(args, stderr);
  }
}

/**
 * Runs one simple-git command with the settings, environment and time limits that `Repository.git` has. Any exit code
 * but 0 is a `PorcelainError`. It loads the library and forks Node, so it is not for the path that every run takes.
 */
export async function porcelain<Result>(
  repo: Repository,
  command: (git: SimpleGit) => Promise<Result>,
): Promise<Result> {
  const { simpleGit } = await import("simple-git");
  await silenceDebugLog();
  const env = { ...gitEnvironment(), ...repo.env };
  let args: string[] = [];
  // simple-git would turn an error of ours into one of its own.
  let failure: Error | undefined;
  const git = simpleGit({
    baseDir: repo.root,
    binary: "/bin/sh",
    config: PRIVATE_SETTINGS,
    // The settings are ours, and the environment is the user's own, with their ssh command and credential helpers.
    allowConfig: ["*"],
    allowEnvironment: Object.keys(env),
    unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
    completion: { onClose: true, onExit: false },
    errors(error, { exitCode, stdOut, stdErr }) {
      if (exitCode === 0) return error;
      failure = new PorcelainError(args, exitCode, String(Buffer.concat(stdOut)), String(Buffer.concat(stdErr)));
      return failure;
    },
  }).env(env);

  return new Promise((resolve, reject) => {
    let hasOverrun = false;
    const plugins = (git as unknown as { _plugins: PluginStore })._plugins;
    plugins.append("spawn.args", (given) => ["-c", WRAPPER, "sh", ...given]);
    plugins.append("spawn.options", (options) => ({ ...options, detached: true }));
    plugins.append("spawn.after", (_, { spawned, commands }) => {
      args = commands.slice(commands.indexOf(WRAPPER) + 2 + 2 * PRIVATE_SETTINGS.length);
      const endWatch = watchGit(spawned.pid ?? Number.NaN, nameOf(args), (error) => {
        hasOverrun = true;
        const fail = (): void => {
          for (const stream of spawned.stdio) stream?.destroy();
          reject(error);
        };
        endGroup(spawned).then(fail, fail);
      });
      spawned.once("close", endWatch);
    });
    command(git).then(resolve, (error: unknown) => hasOverrun || reject(failure ?? error));
  });
}

/** Under `DEBUG=*`, simple-git would print the whole environment and git's output, unmasked. */
async function silenceDebugLog(): Promise<void> {
  const { DEBUG } = process.env;
  if (!DEBUG) return;
  (await import("debug")).default.enable(`${DEBUG},-simple-git*,-@kwsites/*`);
  // `enable` writes its argument to the environment, which agents and gates inherit.
  process.env.DEBUG = DEBUG;
}
