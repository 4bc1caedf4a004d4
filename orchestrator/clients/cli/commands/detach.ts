import { outputPath } from "../../../app/internal.js";
import type { Run } from "../../../index.js";
import { plain, print, printJson } from "../../terminal.js";
import type { Flags } from "../options.js";

export async function detach(flags: Flags, run: Run): Promise<number> {
  await run.detach();
  if (flags.json) printJson(run.status());
  else {
    const commands = ["status", "wait", "report", "stop"].map((command) => `  autobuild ${command}`);
    print(`${run.id} goes on in the background. Its output is in ${plain(outputPath(run))}`, ...commands);
  }
  return 0;
}
