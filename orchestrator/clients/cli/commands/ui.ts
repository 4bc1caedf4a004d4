import { once } from "node:events";
import { UserError } from "../../../index.js";
import { print, printJson } from "../../terminal.js";
import { servePage } from "../../web/server.js";
import { untilInterrupted, withProject } from "../invocation.js";
import type { Action, Flags } from "../options.js";

export const ui: Action = (flags: Flags & { port?: string }) =>
  withProject(flags, (project) =>
    untilInterrupted(async (signal) => {
      const run = flags.run === undefined ? undefined : await project.run(flags.run);
      const { url, close } = await servePage(project, portOf(flags.port), run?.id);
      if (flags.json) printJson({ url });
      else print(url, "Whoever has this address can steer your runs. Ctrl-C closes the page; runs go on.");
      if (!signal.aborted) await once(signal, "abort");
      await close();
      return 0;
    }),
  );

function portOf(typed = "0"): number {
  if (/^\d+$/.test(typed) && Number(typed) <= 65_535) return Number(typed);
  throw new UserError({
    code: "usage",
    problem: `"${typed}" is not a port.`,
    fix: "Give --port a number up to 65535.",
  });
}
