import { randomUUID } from "node:crypto";
import { BatchProcess } from "./batch-process.js";

export interface Exited {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

export interface Command {
  /** What an error calls it. */
  name: string;
  argv: string[];
  /** On top of the launcher's own. */
  env: Record<string, string>;
  input?: string | undefined;
}

/**
 * Starts short commands from shells that stay up. Node starts a process by forking itself, which costs more than most
 * git plumbing does, and stalls everything else meanwhile; a shell forks in a tenth of the time.
 */
export class ShellLauncher {
  private readonly idle: BatchProcess[] = [];
  private readonly boundary = randomUUID();

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  async run({ name, argv, env, input }: Command): Promise<Exited> {
    const { boundary } = this;
    const command = [...Object.entries(env).map(([key, value]) => `${key}=${word(value)}`), ...argv.map(word)].join(
      " ",
    );
    const fed = input ? `{ ${printing(input)}; } 2>/dev/null | ${command}` : `${command} </dev/null`;
    const shell = this.idle.pop() ?? this.newShell();
    const reply = await shell.ask(
      `{ errors=$(${fed} 2>&1 >&3 3>&-); } 3>&1; printf '%s%s %s%s.' ${boundary} $? "$errors" ${boundary}\n`,
      ({ tail }) => tail.endsWith(`${boundary}.`),
      name,
    );
    this.idle.push(shell);
    const end = reply.lastIndexOf(boundary, -boundary.length - 2);
    const [exitCode, ...words] = reply
      .toString("utf8", end + boundary.length, reply.length - boundary.length - 1)
      .split(" ");
    return { exitCode: Number(exitCode), stdout: reply.subarray(0, end), stderr: words.join(" ") };
  }

  close(): void {
    for (const shell of this.idle.splice(0)) void shell.close();
  }

  private newShell(): BatchProcess {
    const failure = (stderr: string): Error => new Error(`The shell that starts git has ended. ${stderr}`);
    return new BatchProcess({ name: "git", argv: ["/bin/sh"], cwd: "/", env: this.env, failure });
  }
}

/** Quotes text as one shell word. Between single quotes, only the quote itself is special. */
function word(text: string): string {
  if (text.includes("\0")) throw new TypeError("An argument cannot hold a NUL.");
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Shell code that prints this input. A shell word cannot hold a NUL, so `printf` writes those. */
function printing(input: string): string {
  const fields = input.split("\0").map(word);
  const last = `printf %s ${fields.pop()}`;
  return fields.length > 0 ? `printf '%s\\000' ${fields.join(" ")}; ${last}` : last;
}
