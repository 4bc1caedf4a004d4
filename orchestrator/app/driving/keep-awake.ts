import { spawn } from "node:child_process";
import { findProgram } from "../../../runners/process/find-program.js";

/** Each holds off idle sleep for as long as its command runs. `cat` runs until we close its input, or die. */
const INHIBITORS = {
  caffeinate: ["-i", "cat"],
  "systemd-inhibit": ["--what=idle:sleep", "--who=autobuild", "--why=A run is at work", "cat"],
};

/** Keeps the machine from idle sleep, where the system offers a way. Call the result to let it sleep again. */
export function keepAwake(): () => void {
  for (const [name, args] of Object.entries(INHIBITORS)) {
    const program = findProgram(name, process.env as Record<string, string>);
    if (!program) continue;
    const child = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"] });
    // It is refused on a machine with no login session, which does not sleep anyway.
    child.on("error", () => {}).stdin.on("error", () => {});
    child.unref();
    return () => {
      child.stdin.end();
      child.kill();
    };
  }
  return () => {};
}
