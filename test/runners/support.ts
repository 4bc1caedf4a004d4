import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, inject } from "vitest";
import { UNCONFINED } from "../../runners/process/sandbox.js";
import { findRunner } from "../../runners/registry.js";
import type { SessionEvent, SessionRequest } from "../../runners/runner.js";
import { tempFolder } from "../support/temp-repo.js";

export const builtGuard = () => join(dirname(inject("bin")), "guard.cjs");

export const testEnv = () => ({ ...process.env }) as Record<string, string>;

/** A request with folders of its own, and the list that its events go to. */
export function sessionRequest(overrides: Partial<SessionRequest> = {}) {
  const root = tempFolder();
  const [cwd, folder, out] = ["work tree", "launch", "out"].map((name) => join(root, name));
  for (const path of [cwd, folder, out]) mkdirSync(path);
  const events: SessionEvent[] = [];
  const request: SessionRequest = {
    role: "build",
    mode: "confined",
    brief: "Do the work.\n",
    cwd,
    folder,
    confinement: UNCONFINED,
    resultPath: join(out, "result.json"),
    allow: [],
    env: testEnv(),
    timeoutMs: 100_000,
    signal: new AbortController().signal,
    onEvent: (event) => events.push(event),
    ...overrides,
  };
  return { request, events };
}

export const shellRunner = (script: string) =>
  findRunner("script", { script: { command: ["sh", "-c", script] } }, testEnv());

export async function runScript(script: string, overrides: Partial<SessionRequest> = {}) {
  const { request, events } = sessionRequest(overrides);
  return { outcome: await shellRunner(script).run(request), events, request };
}

/** Shell code that starts a child, and goes on once that has written its id to `NAME.pid`. */
export const startChild = (name: string, prefix = "", ignored = "HUP") =>
  `${prefix} /bin/sh -c 'trap "" ${ignored}; echo $$ >${name}.pid; while echo x >>${name}.log; do /bin/sleep 0.05; done' &
   until [ -s ${name}.pid ]; do sleep 0.01; done`;

export async function pidIn(folder: string, name: string) {
  const path = join(folder, `${name}.pid`);
  await expect.poll(() => existsSync(path) && readFileSync(path, "utf8"), { timeout: 60_000 }).toMatch(/\d\n/);
  return Number(readFileSync(path, "utf8"));
}

/** A zombie counts as gone: in a container nothing may ever reap it. */
export function isRunning(pid: number) {
  return /^[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" }).stdout.trim());
}
