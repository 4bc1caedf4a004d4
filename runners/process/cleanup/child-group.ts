import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { endProcesses } from "./end-processes.js";
import { systemTable } from "./system-table.js";

/** How long a command may go on after this process has died, in case it is nearly done. */
const ORPHAN_SECONDS = 5;

/**
 * Descriptor 3 is a pipe that closes only when this process dies. The group is signalled from within, so its id cannot
 * have been reused.
 * SIGTERM comes first, on which git removes its lock files.
 */
export const END_WHEN_ORPHANED = `{ read -r _ <&3; sleep ${ORPHAN_SECONDS}; trap '' TERM; kill -s TERM -- -$$; sleep 1; kill -s KILL -- -$$; } >/dev/null 2>&1 &`;
const WRAPPER = `
${END_WHEN_ORPHANED}
"$@" 3<&-
kill -s KILL -- -$$`;

/**
 * Starts a program in a session of its own, which Ctrl-C does not reach, and which ends soon after this process does,
 * however that happens. The program's exit code is not passed on.
 */
export function startGroup(
  argv: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv },
): ChildProcessWithoutNullStreams {
  const stdio = ["pipe", "pipe", "pipe", "pipe"] as const;
  const child = spawn("/bin/sh", ["-c", WRAPPER, "sh", ...argv], { ...options, detached: true, stdio: [...stdio] });
  const pipe = child.stdio[3] as Socket;
  pipe.on("error", () => {}).unref();
  child.once("exit", () => pipe.destroy());
  return child;
}

/** Ends a child that was started `detached`, with all that it has started. After it has exited, its id proves nothing. */
export async function endGroup(child: Pick<ChildProcess, "pid" | "exitCode" | "signalCode">): Promise<void> {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  await endProcesses(systemTable, { wrapper: { pid: child.pid, started: "0" }, epoch: "" }, true);
}
