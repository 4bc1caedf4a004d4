// The program that stands between autobuild and an ACP agent. The brief is on stdin;
// each line out is a list of observations.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { Readable, Writable } from "node:stream";
import { ndJsonStream } from "@agentclientprotocol/sdk";
import type { Observation } from "../../adapter.js";
import type { AcpJob } from "./adapter.js";
import { converse } from "./conversation.js";

/** How long to go on reading after the agent's exit, if a process that it left holds the pipe open. */
const DRAIN_MS = 3000;

const job: AcpJob = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const brief = readFileSync(0, "utf8");
const report = (observations: Observation[]): void => void process.stdout.write(`${JSON.stringify(observations)}\n`);

const agent = spawn(job.program, job.args, {
  env: { ...process.env, NODE_OPTIONS: job.nodeOptions },
  stdio: ["pipe", "pipe", "inherit"],
});
// The agent gets SIGTERM too. If this client exited first, the agent would get SIGHUP while it is still cleaning up.
process.on("SIGTERM", () => {});
const exited = new Promise<number>((resolve) => {
  agent.on("error", (error) => {
    console.error(`Error: ${error.message}`);
    resolve(126);
  });
  agent.on("exit", (code, signal) => {
    setTimeout(() => agent.stdout.destroy(), DRAIN_MS).unref();
    resolve(signal ? 128 + constants.signals[signal] : (code ?? 1));
  });
});

const stream = ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout) as ReadableStream<Uint8Array>);
const ended = await converse(stream, job, brief, report);
if (ended) report([ended]);
agent.stdin.end();
const status = await exited;
process.exit(ended ? 0 : status);
