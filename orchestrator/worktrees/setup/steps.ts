import { lutimesSync } from "node:fs";
import { join, posix } from "node:path";
import type { SetupCommand } from "../../../briefs/settings.js";
import { type SetupPart, setupParts, splitCommand } from "../../detection/installers.js";
import type { Inputs } from "../../ledger/setup-record.js";
import { nodeSteps } from "./node-install.js";
import { pythonInputs } from "./python-install.js";
import { runtimeOf } from "./runtime.js";
import { resultOf, type Step, type StepContext, type StepResult } from "./step.js";

/** The steps that a setup command is made of. */
export function stepsOf({ run: command, inputs }: SetupCommand): Step[] {
  const parts = setupParts(command);
  if (inputs) {
    const globs = [...inputs, ...parts.flatMap((part) => manifestsOf(part).globs)];
    const perform = (context: StepContext): Promise<StepResult> =>
      runPart({ run: command, folder: "." }, context, { globs });
    return [{ id: JSON.stringify([command, inputs, ...parts.flatMap(runtimeOf)]), command, perform }];
  }
  return parts.flatMap((part): Step[] => {
    const id = JSON.stringify([part.run, part.folder, ...runtimeOf(part)]);
    const step = { id, command, isInstall: part.installer !== undefined };
    switch (part.installer?.family) {
      case "node":
        return nodeSteps(step, part, manifestsOf(part));
      case "python":
        return [
          {
            ...step,
            perform: async (context) => runPart(part, context, await pythonInputs(part, manifestsOf(part), context)),
          },
        ];
      default:
        return [{ ...step, perform: (context) => runPart(part, context, part.installer && manifestsOf(part)) }];
    }
  });
}

/** An installer's manifests, and the files that its options name, such as a list of requirements. */
function manifestsOf({ run, folder, installer }: SetupPart): Inputs {
  if (!installer) return { globs: [] };
  const named = splitCommand(run).words.map((word) => word.replace(/^-[\w-]+=/, ""));
  return {
    globs: installer.manifests.map((name) => `**/${name}`),
    paths: named.filter((word) => /[^./]\.\w+$|(^|\/)\.\w+rc$/.test(word)).map((word) => posix.join(folder, word)),
  };
}

async function runPart({ run, folder }: SetupPart, context: StepContext, inputs?: Inputs): Promise<StepResult> {
  // uv keeps the wheel that it built from a folder for as long as these files have the same time.
  const keys = /\buv\b/.test(run) ? await context.tracked("pyproject.toml", "setup.py") : [];
  for (const path of keys) lutimesSync(join(context.root, path), new Date(), new Date());
  return resultOf(await context.run(run, folder), inputs);
}
