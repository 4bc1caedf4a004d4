import { spawn } from "node:child_process";
import { once } from "node:events";
import { takeOver } from "../../../app/internal.js";
import { UserError } from "../../../index.js";
import { plain, print } from "../../terminal.js";
import { withRun } from "../invocation.js";
import type { Action } from "../options.js";
import { driveAfterRequest } from "./driving.js";

export const attach: Action = (flags, typed) =>
  withRun(flags, true, async (run) => {
    if (!process.stdin.isTTY) {
      const fix = "Run it in a terminal, or take the line's worktree with `autobuild claim`.";
      throw new UserError({
        code: "no-terminal",
        problem: "`attach` opens the agent's own interface, which needs a terminal.",
        fix,
      });
    }
    const { line, argv, cwd, env, leave } = await takeOver(run, typed);
    print(
      plain(`${line} is yours, in ${cwd}`),
      "When you leave the agent, what you changed goes through the gates and the review.",
    );
    // Ctrl-C is the agent's to handle.
    const ignore = (): void => {};
    process.on("SIGINT", ignore);
    const [program = "", ...args] = argv;
    const [exitCode] = await once(spawn(program, args, { cwd, env, stdio: "inherit" }), "exit").finally(() =>
      process.off("SIGINT", ignore),
    );
    const { hasChangedFiles } = await leave();
    // Backing out of an agent's first question also exits 0, and must not hand in work that was cut off half way.
    if (exitCode === 0 && hasChangedFiles)
      return driveAfterRequest(flags, run, await run.release(line, { done: true }), "Handed in.");
    print(
      `${exitCode === 0 ? "No file changed" : "The agent did not end well"}, so ${line} is still yours.`,
      `To hand it in as it is: autobuild release ${line} --done`,
      `To give it back to its agent: autobuild release ${line}`,
    );
    return 3;
  });
