import { delimiter, join } from "node:path";
import { quote } from "shell-quote";
import { findProgram } from "../../../runners/process/find-program.js";
import { ensureFile } from "./ensure-file.js";
import type { Slot } from "./slot.js";

/**
 * Puts a `git` first on PATH that uses the slot's copies of the machine-wide config, so that an installer such as
 * `git lfs install` changes only those. Setting the variables outright would also overrule the HOME that a test gives
 * git, and turn a correct gate red.
 */
export function withGitWrapper(env: Record<string, string>, slot: Slot): Record<string, string> {
  const git = findProgram("git", env);
  if (!git) return env;
  const copies = slot.files.privateGit.variables;
  const isUnchanged = (name: string): string => `[ "\${${name}-}" = ${quote([env[name] ?? ""])} ]`;
  const redirect = (name: keyof typeof copies, ...alsoUnchanged: string[]): string =>
    [...[name, ...alsoUnchanged].map(isUnchanged), `export ${name}=${quote([copies[name]])}`].join(" && ");
  const script = [
    "#!/bin/sh",
    redirect("GIT_CONFIG_GLOBAL", "HOME", "XDG_CONFIG_HOME"),
    redirect("GIT_CONFIG_SYSTEM"),
    `exec ${quote([git])} "$@"\n`,
  ];
  ensureFile(`${slot.folder}.d`, "bin/git", script.join("\n"), 0o777);
  return { ...env, PATH: join(`${slot.folder}.d`, "bin") + delimiter + env.PATH };
}
