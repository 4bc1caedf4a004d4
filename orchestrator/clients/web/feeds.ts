import { setTimeout as delay } from "node:timers/promises";
import { type LogTail, type Project, type Run, UserError } from "../../index.js";
import { plain } from "../terminal.js";
import { patchBetween, type Table } from "./protocol.js";

const POLL_MS = 200;
/** Some of what is shown changes with the clock alone. */
const STALE_MS = 10_000;
/** A feed pauses this many times as long as its last read took, so that a large run leaves the machine to its agents. */
const PAUSE_PER_READ = 4;
const LOG_BYTES = 48 * 1024;

/** The whole table, and from then on what has changed. With no run yet, it waits for the first. */
export async function* tablePatches<Head extends object, Row extends { id: string }>(
  project: Project,
  id: string | undefined,
  read: (run: Run) => Promise<Table<Head, Row>>,
  signal: AbortSignal,
): AsyncGenerator<object> {
  let run = await findRun(project, id);
  if (!run) yield { head: { run: null } };
  while (!run) {
    if (!(await sleep(POLL_MS, signal))) return;
    run = await findRun(project, id);
  }
  let sent: Table<Head, Row> | undefined;
  for (let seen = "", pause = 0; await sleep(pause, signal); ) {
    const start = Date.now();
    const version = `${project.revision} ${run.isLive} ${Math.floor(start / STALE_MS)}`;
    pause = POLL_MS;
    if (version === seen) continue;
    // The run may have been cleaned away.
    const table = await read(await project.run(run.id));
    const patch = patchBetween(sent, table);
    [seen, sent, pause] = [version, table, Math.max(POLL_MS, (Date.now() - start) * PAUSE_PER_READ)];
    if (patch) yield patch;
  }
}

/** The end of a log, then what is added. If much is added at once, only its end is sent. */
export async function* logPieces(run: Run, line: string, signal: AbortSignal): AsyncGenerator<LogTail> {
  let from: number | undefined;
  do {
    const tail = run.logTail(line, { from, bytes: LOG_BYTES });
    if (tail.end !== from) yield tail;
    from = tail.end;
  } while (await sleep(POLL_MS, signal));
}

/** JSON whose text has no terminal codes, and cannot turn the reading order around. */
export function plainJson(data: unknown): string {
  return JSON.stringify(data, (_, value: unknown) => (typeof value === "string" ? plain(value) : value));
}

function findRun(project: Project, id: string | undefined): Promise<Run | undefined> {
  return project.run(id).catch((error: unknown) => {
    if (error instanceof UserError && error.code === "no-run") return undefined;
    throw error;
  });
}

/** Resolves with false if the signal cut it short. */
function sleep(ms: number, signal: AbortSignal): Promise<boolean> {
  return delay(ms, true, { signal }).catch(() => false);
}
