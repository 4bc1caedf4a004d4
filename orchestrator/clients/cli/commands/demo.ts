import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quote } from "shell-quote";
import { createDemo } from "../../demo/create-demo.js";
import { isInteractive } from "../../terminal.js";
import { withProject } from "../invocation.js";
import type { Action } from "../options.js";
import { drive, start } from "./driving.js";

const PAUSE_MS = 400;

export const demo: Action = async (flags) => {
  const stream = flags.json ? process.stderr : process.stdout;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "autobuild-demo-")));
  const root = join(folder, "till");
  await createDemo(root, isInteractive(stream) ? PAUSE_MS : 0);
  // The demo's worktrees go in its own folder, so that nothing is left in the user's own state folder.
  process.env.XDG_STATE_HOME = join(folder, "state");
  const agent = flags.runner
    ? `The agent is real: ${flags.runner}.`
    : "The agent is a script, not a model, and makes mistakes on purpose.";
  stream.write(`A small project with real tests, in ${root}\n${agent}\n\n`);

  const inDemo = { ...flags, C: root, run: undefined };
  const exitCode = await withProject(inDemo, async (project) =>
    drive(inDemo, await start(project, inDemo, { plan: join(root, "plan.yaml") })),
  );
  stream.write(`\nThose commands work in the demo's folder: cd ${quote([root])}\n`);
  return exitCode;
};
