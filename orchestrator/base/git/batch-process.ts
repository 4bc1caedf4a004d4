import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { endGroup, startGroup } from "../../../runners/process/cleanup/child-group.js";
import { watchGit } from "./time-limits.js";

/** Tells whether the reply is whole, from its first chunk, its last bytes and its size so far. */
export type IsComplete = (reply: { first: Buffer; tail: string; size: number }) => boolean;

const TAIL_BYTES = 64;

export interface Program {
  /** What an error calls it. */
  name: string;
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The error for a request that it exited on. */
  failure(stderr: string): Error;
}

/** A program that stays up and answers requests on stdin, one at a time. While idle, it does not keep Node running. */
export class BatchProcess {
  private last: Promise<unknown> = Promise.resolve();
  private child: ChildProcessWithoutNullStreams | undefined;

  constructor(private readonly program: Program) {}

  /** A request that overruns git's time limits ends the program, and fails under this `name`. */
  ask(request: string, isComplete: IsComplete, name = this.program.name): Promise<Buffer> {
    const reply = this.last.then(() => this.exchange(request, isComplete, name));
    this.last = reply.catch(() => {});
    return reply;
  }

  async close(): Promise<void> {
    await this.last;
    this.child?.stdin.end();
    this.child = undefined;
  }

  private exchange(request: string, isComplete: IsComplete, name: string): Promise<Buffer> {
    const child = this.child ?? this.start();
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let [tail, size, stderr] = ["", 0, ""];
      const stopListening = (): void => {
        endWatch();
        child.off("close", onClose).stdout.off("data", onData);
        child.stderr.off("data", onError);
      };
      const onError = (chunk: Buffer): void => {
        stderr += chunk;
      };
      const onClose = (): void => {
        stopListening();
        reject(this.program.failure(stderr));
      };
      const onData = (chunk: Buffer): void => {
        chunks.push(chunk);
        size += chunk.length;
        tail = (tail + chunk.subarray(-TAIL_BYTES).toString("latin1")).slice(-TAIL_BYTES);
        if (!isComplete({ first: chunks[0] ?? chunk, tail, size })) return;
        stopListening();
        keepAlive(child, "unref");
        resolve(Buffer.concat(chunks));
      };
      const endWatch = watchGit(child.pid ?? Number.NaN, name, (error) => {
        stopListening();
        this.child = undefined;
        // The request fails only once the processes have ended, since the caller may use the same files next.
        const fail = (): void => {
          keepAlive(child, "unref");
          reject(error);
        };
        endGroup(child).then(fail, fail);
      });
      keepAlive(child, "ref");
      child.once("close", onClose).stdout.on("data", onData);
      child.stderr.on("data", onError);
      child.stdin.write(request);
    });
  }

  private start(): ChildProcessWithoutNullStreams {
    const { argv, cwd, env } = this.program;
    // In a group of its own, Ctrl-C cannot kill git halfway through saving the work that Ctrl-C interrupted.
    const child = startGroup(argv, { cwd, env });
    // Both failures are followed by "close", which rejects the request under way.
    child.stdin.on("error", () => {});
    child.on("error", () => {});
    // Git exits on a request that it cannot serve; the next one starts it again.
    child.on("close", () => {
      if (this.child === child) this.child = undefined;
    });
    this.child = child;
    return child;
  }
}

function keepAlive(child: ChildProcessWithoutNullStreams, how: "ref" | "unref"): void {
  for (const handle of [child, child.stdout as Socket, child.stderr as Socket]) handle[how]();
}
