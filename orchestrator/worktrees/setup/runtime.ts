import { statSync } from "node:fs";
import { realPath } from "../../../runners/environment.js";
import { findProgram } from "../../../runners/find-program.js";
import type { SetupPart } from "../../detection/installers.js";

const RUNTIMES: Record<string, { program: string; variables: RegExp }> = {
  node: { program: "node", variables: /^(NODE_ENV|npm_config_(omit|include|production|ignore_scripts))$/i },
  python: { program: "python3", variables: /^UV_(PYTHON|NO_DEV|NO_EDITABLE)$/ },
};

/** What an install depends on outside the tree. Slots outlive a run, and the next may start from another shell. */
export function runtimeOf({ installer }: SetupPart): unknown[] {
  const runtime = RUNTIMES[installer?.family ?? ""];
  if (!runtime) return [];
  const program = findProgram(runtime.program, { PATH: process.env.PATH ?? "" });
  const variables = Object.entries(process.env).filter(([name]) => runtime.variables.test(name));
  return [program && [realPath(program), statSync(program).mtimeMs], ...variables.sort()];
}
