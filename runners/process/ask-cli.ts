import { execFile } from "node:child_process";

const TIMEOUT_MS = 5000;

/** What a CLI's status command prints, whatever its exit code. Empty when it cannot run. */
export function askCli(
  program: string,
  args: string[],
  env: Record<string, string>,
  timeout = TIMEOUT_MS,
): Promise<{ stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const options = { env, timeout, killSignal: "SIGKILL" } as const;
    execFile(program, args, options, (_error, stdout, stderr) => resolve({ stdout, stderr })).stdin?.end();
  });
}
