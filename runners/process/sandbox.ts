/** How a process is confined. */
export interface Sandbox {
  /** The command that runs `argv` under a policy. The launch's wrapper stays outside, so clean-up finds it as ever. */
  wrap(argv: string[], policy: SandboxPolicy): string[];
}

/** What a launch needs, as absolute paths. A sandbox adds the system's files, the toolchains and an agent's login. */
interface SandboxPolicy {
  cwd: string;
  write: string[];
  /** Beside those that it may write. */
  read: string[];
}

/** What whoever asks for a launch knows of its policy, and the sandbox that is to hold it to that. */
export interface Confinement extends Omit<SandboxPolicy, "cwd"> {
  sandbox: Sandbox;
}

export const noSandbox: Sandbox = { wrap: (argv) => argv };

/** For the user's own commands, such as their hooks, which keep the user's rights. */
export const UNCONFINED: Confinement = { sandbox: noSandbox, write: [], read: [] };

/** Wraps a launch's command. It also writes in its own `folder`: the guard's cache, or the status of a pipe. */
export function confine(
  argv: string[],
  { confinement: { sandbox, write, read }, cwd, folder }: { confinement: Confinement; cwd: string; folder: string },
): string[] {
  return sandbox.wrap(argv, { cwd, write: [...write, folder], read });
}
