import { expect, test } from "vitest";
import { UNCONFINED } from "../../runners/process/sandbox.js";
import { runShell, type ShellRequest } from "../../runners/process/shell.js";
import { tempFolder } from "../support/temp-repo.js";
import { isRunning, pidIn, startChild, testEnv } from "./support.js";

const shell = (command: string, overrides: Partial<ShellRequest> = {}) =>
  runShell({
    command,
    cwd: tempFolder(),
    env: testEnv(),
    folder: tempFolder(),
    confinement: UNCONFINED,
    timeoutMs: 100_000,
    signal: new AbortController().signal,
    ...overrides,
  });

test("a command gives its status and both streams in order", async () => {
  expect(await shell("echo a; echo b >&2; echo c")).toEqual({ ending: "passed", exitCode: 0, output: "a\nb\nc\n" });
  expect(await shell("exit 7")).toEqual({ ending: "failed", exitCode: 7, output: "" });
  expect(await shell("kill -9 $$")).toMatchObject({ ending: "failed", exitCode: 137 });
});

test("it has no terminal, no input and only the environment given", async () => {
  const checks = '! [ -t 0 ] && ! [ -t 1 ] && ! (: </dev/tty) 2>/dev/null && ! read line && echo "$A,$HOME"';
  expect((await shell(checks, { env: { A: "a" } })).output).toBe("a,\n");
});

test("it can write to /dev/stderr by name", async () => {
  expect(await shell("echo oops >/dev/stderr")).toMatchObject({ ending: "passed", output: "oops\n" });
});

test("a folder that is gone is a failure with its cause", async () => {
  const outcome = await shell("true", { cwd: "/no/such/folder" });
  expect(outcome).toEqual({ ending: "failed", output: expect.stringContaining("/no/such/folder") });
});

test("a command that waits for changes times out", async () => {
  expect((await shell("sleep 600", { timeoutMs: 50 })).ending).toBe("timeout");
});

test("a server that it leaves behind neither holds it up nor outlives it", async () => {
  const cwd = tempFolder();
  const outcome = await shell(`${startChild("detached", "setsid")}; ${startChild("bare", "env -i")}`, { cwd });

  expect(outcome.ending).toBe("passed");
  for (const name of ["detached", "bare"]) expect(isRunning(await pidIn(cwd, name))).toBe(false);
});

test("an abort ends it, and keeps what it printed", async () => {
  const [cwd, stop] = [tempFolder(), new AbortController()];
  const running = shell(`echo began; ${startChild("child")}; wait`, { cwd, signal: stop.signal });
  const child = await pidIn(cwd, "child");

  stop.abort();

  expect(await running).toEqual({ ending: "aborted", output: expect.stringMatching(/^began\n/) });
  expect(isRunning(child)).toBe(false);
});

test("a long output keeps its head and its tail", async () => {
  const { output } = await shell("echo first; yes | head -c 10000000; echo last");

  expect(output).toMatch(/^first\n[y\n]+\[… 9800011 bytes left out …\][y\n]+last\n$/);
  expect(output.length).toBeLessThan(201_000);
});
