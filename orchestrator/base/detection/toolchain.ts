import type { RootFiles } from "./root-files.js";
import type { Checks } from "./tasks.js";

interface Commands extends Checks {
  /** Never writes a lockfile. Unset when there is nothing to install. */
  setup?: string | undefined;
}

export interface Toolchain {
  /** Base names, besides the lockfiles, of the files that decide what setup installs. */
  manifests: string[];
  /** By base name: the command that brings it in step with the manifests, and upgrades nothing. */
  lockfiles: Record<string, string>;
  /** Command prefixes for everyday work. None publishes. */
  allow: string[];
  /** Reads as little as it can and never throws, since it is asked even when every command is set. */
  isUsed(project: RootFiles): boolean;
  detect(project: RootFiles): Commands;
}

export function subcommands(program: string, names: string): string[] {
  return names.split(" ").map((name) => `${program} ${name}`);
}
