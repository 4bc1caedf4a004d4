import { readFileSync } from "node:fs";
import { relative } from "node:path";
import type { LineSpec } from "../../briefs/plan.js";
import type { Settings } from "../../briefs/settings.js";
import { together } from "../../briefs/together.js";
import { UserError } from "../../briefs/user-error.js";
import { commandEnvironment, isUnder, realPath } from "../../runners/environment.js";
import { findProgram } from "../../runners/find-program.js";
import { splitCommand } from "../detection/installers.js";
import { simpleCommands } from "../detection/simple-commands.js";
import { gatesOf } from "../gates/select.js";
import { runGit, splitNul } from "../git/run-git.js";

/** Prints where Python imports from: its path, which .pth files add to, and what editable installs' finders map. */
const PRINT_SOURCES = `
import sys
for path in sys.path: print(path)
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        for path in getattr(module, "MAPPING", {}).values(): print(path)
for finder in sys.meta_path:
    for table in ("_redirections", "known_source_files"):
        for path in getattr(finder, table, {}).values(): print(path)
    print(getattr(finder, "_build_path", ""))
`;
const PROBE_TIMEOUT_MS = 10_000;
const PYTHON_PROGRAM = /(^|\/)(python[\d.]*|pytest)$/;
const USES_OWN_PYTHON = /^(uv|poetry|pdm|pipenv|hatch) run |^(tox|nox)\b|^(\.\/)?[\w.-]+\/bin\//;
const ACTIVATES = /^(\.|source) [^/~$]\S*bin\/activate|^(export )?PATH=.*\bvenv\/bin/;
const INSTALLS_PROJECT =
  /^(pip[\d.]*|python[\d.]* -m pip|uv pip(?=.* --system)) install\b.* (-e |--editable|(?<!-[rc] )["']?\.([[/ ]|$))|^python[\d.]* setup\.py (develop|install)/;
const OWN_ENVIRONMENT =
  "Give each worktree its own environment in autobuild.yaml, and run the gates in it:\n\nsetup: python3 -m venv .venv && .venv/bin/pip install -e . pytest\nverify: .venv/bin/python -m pytest";

/** Refuses a machine on which gates would run the user's own checkout, because it is installed outside the worktrees. */
export async function refuseInstalledCheckout(root: string, settings: Settings, lines: LineSpec[] = []): Promise<void> {
  const commands = new Set(gatesOf(settings, lines).map(({ run }) => run));
  if (commands.size === 0) return;
  const env = commandEnvironment({ env: process.env, checkout: root, passEnv: settings.passEnv });
  const isInCheckout = isUnder([root], env.HOME);
  const gates = [...commands].flatMap(outsideOwnPython);
  const programs = [...new Set(gates.map((command) => splitCommand(command).words[0] ?? ""))];

  const linked = programs.flatMap((name) => findProgram(name, env) ?? []).filter(isInCheckout);
  for (const program of linked) {
    if (await isTracked(root, program))
      throw installedCheckout(
        `A gate runs ${program}, which is ${realPath(program)} in your own checkout`,
        "Name it in the gate by its path from the top of the repository.",
      );
  }

  const shared = settings.setup.flatMap(({ run }) => outsideOwnPython(run)).find((run) => INSTALLS_PROJECT.test(run));
  if (shared)
    throw installedCheckout(
      `Setup's "${shared}" would install every worktree's code into one shared Python`,
      OWN_ENVIRONMENT,
    );

  if (gates.length === 0 || !(await tracksAny(root, "*.py"))) return;
  const named = programs.filter((name) => PYTHON_PROGRAM.test(name));
  const found = [...named, "python3", "python", "pytest"].flatMap((name) => findProgram(name, env) ?? []);
  const pythons = [...new Set(found.flatMap(interpreterOf))];
  const sources = await together(pythons.map((python) => sourcesOf(python, env)));
  for (const [at, paths] of sources.entries()) {
    for (const path of paths.filter(isInCheckout)) {
      if (await isTracked(root, path))
        throw installedCheckout(
          `${pythons[at]} imports from ${path}, through an editable install of your own checkout`,
          `Remove that install with pip uninstall. Or: ${OWN_ENVIRONMENT}`,
        );
    }
  }
}

/** The commands in a row of shell that may use a Python from outside the worktree. */
function outsideOwnPython(shell: string): string[] {
  const commands = simpleCommands(shell);
  const activation = commands.findIndex((command) => ACTIVATES.test(command));
  return commands.slice(0, activation < 0 ? undefined : activation).filter((command) => !USES_OWN_PYTHON.test(command));
}

/** Whether git tracks a file at or under a path in the checkout. */
function isTracked(root: string, path: string): Promise<boolean> {
  return tracksAny(root, `:(literal)${relative(realPath(root), realPath(path)) || "."}`);
}

async function tracksAny(root: string, pathspec: string): Promise<boolean> {
  return splitNul((await runGit(["ls-files", "-z", "--", pathspec], { cwd: root, allow: [128] })).stdout).length > 0;
}

/** pytest may belong to another Python than the one on PATH. */
function interpreterOf(program: string): string[] {
  if (!program.endsWith("pytest")) return [program];
  return /^#!(\/\S*python[\d.]*)\s/.exec(readFileSync(program, "utf8"))?.slice(1) ?? [];
}

async function sourcesOf(python: string, env: Record<string, string>): Promise<string[]> {
  const { execa } = await import("execa");
  const options = {
    cwd: "/",
    env,
    extendEnv: false,
    reject: false,
    stdin: "ignore",
    timeout: PROBE_TIMEOUT_MS,
  } as const;
  const { stdout = "" } = await execa(python, ["-B", "-c", PRINT_SOURCES], options);
  return stdout.split("\n");
}

function installedCheckout(cause: string, fix: string): UserError {
  return new UserError({ code: "installed-checkout", problem: `${cause}, so gates would not test the change.`, fix });
}
