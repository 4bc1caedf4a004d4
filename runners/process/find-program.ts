import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** The absolute path of an executable file. Relative PATH entries are skipped: they would lead into a worktree. */
export function findProgram(program: string, env: Record<string, string>): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter);
  const candidates = program.includes("/") ? [program] : folders.map((folder) => join(folder, program));
  return candidates.find((path) => isAbsolute(path) && isExecutable(path));
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
