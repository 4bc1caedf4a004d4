// Prints what an instant session, an instant gate, a waiting session and the guard cost. docs/runners.md says how to run it.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { UNCONFINED } from "../../runners/process/sandbox.js";
import { runShell } from "../../runners/process/shell.js";
import { findRunner } from "../../runners/registry.js";
import { measureGuard } from "./guard-speed.js";

const LAUNCHES = 200;
const root = mkdtempSync(join(tmpdir(), "autobuild-speed-"));
const env = { PATH: "/usr/bin:/bin" };
const runner = findRunner("sh", { sh: { command: ["sh", "-c", "echo done"] } }, env);
const common = { cwd: root, env, confinement: UNCONFINED, timeoutMs: 60_000, signal: new AbortController().signal };
const session = { role: "build", mode: "confined", brief: "Go", resultPath: join(root, "result"), allow: [] } as const;
const kinds = {
  session: (folder: string) => runner.run({ ...common, ...session, allow: [], folder, onEvent() {} }),
  gate: (folder: string) => runShell({ ...common, folder, command: "echo done" }),
};

for (const [kind, launch] of Object.entries(kinds)) {
  const times: number[] = [];
  let cpu = process.cpuUsage();
  for (let index = 0; index <= LAUNCHES; index++) {
    const folder = join(root, `${kind}-${index}`);
    mkdirSync(folder);
    const start = performance.now();
    await launch(folder);
    times.push(performance.now() - start);
    if (index === 0) cpu = process.cpuUsage();
  }
  const { user, system } = process.cpuUsage(cpu);
  const [first, ...rest] = times;
  rest.sort((a, b) => a - b);
  const figures = { first, median: rest[LAUNCHES / 2], slowest: rest.at(-1), cpu: (user + system) / 1000 / LAUNCHES };
  console.log(
    kind,
    Object.entries(figures)
      .map(([name, ms]) => `${name} ${ms.toFixed(1)} ms`)
      .join(", "),
  );
}

const WAIT_MS = 10_000;
const folder = mkdtempSync(join(root, "waiting-"));
writeFileSync(join(root, "claude"), "#!/bin/sh\nsleep 600\n", { mode: 0o755 });
const before = process.cpuUsage();
const waiting = { ...common, ...session, allow: [], folder, timeoutMs: WAIT_MS, idleMs: 60_000, onEvent() {} };
await findRunner("claude", {}, { PATH: root }).run(waiting);
const { user, system } = process.cpuUsage(before);
console.log(`waiting ${((user + system) / 10 / WAIT_MS).toFixed(2)}% of a core`);
console.log("guard", measureGuard(resolve("dist/guard.cjs")));
rmSync(root, { recursive: true });
