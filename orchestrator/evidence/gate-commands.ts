import { posix } from "node:path";
import { together } from "../../briefs/together.js";
import { MAKEFILES, readMakeTargets } from "../detection/makefile.js";
import { LIFECYCLE_SCRIPTS, scriptsIn } from "../detection/package-json.js";
import { tasksRunBy } from "../detection/tasks.js";
import type { Repository } from "../git/repository.js";
import { isProgramOf } from "./file-kinds.js";

const SHELL_SHEBANG = /^#!.*\b(ba|z|da)?sh\b/;

/** The text of all that the gates run at a commit: themselves, and the scripts, targets and shell files that they reach. */
export async function gateCommands(repo: Repository, commit: string, gates: string[]): Promise<string> {
  if (gates.length === 0) return "";
  const read = async (path: string): Promise<string> => (await repo.read(`${commit}:${path}`))?.toString() ?? "";
  const [manifest = "", ...makefiles] = await together(["package.json", ...MAKEFILES].map(read));
  const scripts = scriptsIn(manifest);
  const targets = readMakeTargets({ text: (name) => makefiles[MAKEFILES.indexOf(name)] ?? "" });

  const reached = new Set([...gates, ...LIFECYCLE_SCRIPTS.flatMap((name) => scripts[name] ?? [])]);
  for (const shell of reached) {
    for (const body of tasksRunBy(shell, scripts, targets)) reached.add(body);
    for (const path of pathsIn(shell)) {
      const text = isProgramOf(shell, path) ? await read(path) : "";
      if (path.endsWith(".sh") || SHELL_SHEBANG.test(text)) reached.add(text);
    }
  }
  return [...reached].join("\n");
}

/** The words that could be a shell file of the repository. */
function pathsIn(shell: string): Set<string> {
  const words = (shell.match(/[\w./-]+/g) ?? []).filter((word) => /\/|\.(ba)?sh$/.test(word));
  return new Set(words.map((word) => posix.normalize(word)).filter((path) => /^\.?\w/.test(path)));
}
