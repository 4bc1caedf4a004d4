import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quote } from "shell-quote";
import { askCli } from "../process/ask-cli.js";
import { boundaryOf } from "./boundary.js";
import { guardHook } from "./hook.js";

/** Tests the guard's hook with a `git push`, sent as a CLI would. Undefined if the hook refuses it, as it should. */
export async function hookProblem(guardPath: string, env: Record<string, string>): Promise<string | undefined> {
  const cwd = mkdtempSync(join(tmpdir(), "autobuild-guard-"));
  try {
    const { command, files } = guardHook(guardPath, cwd, boundaryOf({ cwd, resultPath: join(cwd, "result"), env }));
    for (const [path, content] of Object.entries(files)) writeFileSync(path, content);
    const call = JSON.stringify({ cwd, tool_name: "Bash", tool_input: { command: "git push" } });
    const { stderr } = await askCli("/bin/sh", ["-c", `printf %s ${quote([call])} | ${command}`], env);
    if (stderr.includes("does not push")) return undefined;
    return `The guard (${guardPath}) does not run, so every edit and command would be refused. Reinstall autobuild.`;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Finds an administrator's setting that turns hooks off, which no option of a launch can overrule. */
export async function managedProblem(paths: string[], setting: RegExp): Promise<string | undefined> {
  for (const path of paths) {
    const name = setting.exec(await readFile(path, "utf8").catch(() => ""))?.[1];
    if (name) return `"${name}" in ${path} keeps the guard from running. Ask whoever manages this machine.`;
  }
  return undefined;
}
