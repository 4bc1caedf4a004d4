import { setTimeout as delay } from "node:timers/promises";
import { type LogTail, type Project, type Run, UserError } from "../../index.js";
import { plain } from "../terminal.js";
import { patchBetween, type Sheet } from "./protocol.js";

const POLL_MS = 200;
/** Some of what is shown changes with the clock alone. */
const STALE_MS = 10_000;
/** Reading a large run must leave the machine to its agents. */
const REST_PER_READ = 4;
const LOG_BYTES = 48 * 1024;

/** The whole sheet, and from then on what has changed. With no run yet, it waits for the first. */
export async function* sheetPatches<Head extends object, Row extends { id: string }>(
  project: Project,
  id: string | undefined,
  read: (run: Run) => Promise<Sheet<Head, Row>>,
  signal: AbortSignal,
): AsyncGenerator<object> {
  let run = await findRun(project, id);
  if (!run) yield { head: { run: null } };
  while (!run) {
    if (!(await rest(POLL_MS, signal))) return;
    run = await findRun(project, id);
  }
  let sent: Sheet<Head, Row> | undefined;
  for (let seen = "", pause = 0; await rest(pause, signal); ) {
    const start = Date.now();
    const version = `${project.revision} ${run.isLive} ${Math.floor(start / STALE_MS)}`;
    pause = POLL_MS;
    if (version === seen) continue;
    // The run may have been cleaned away.
    const sheet = await read(await project.run(run.id));
    const patch = patchBetween(sent, sheet);
    [seen, sent, pause] = [version, sheet, Math.max(POLL_MS, (Date.now() - start) * REST_PER_READ)];
    if (patch) yield patch;
  }
}

/** The end of a log, then what is added. Of a flood, only the newest part is sent. */
export async function* logPieces(run: Run, line: string, signal: AbortSignal): AsyncGenerator<LogTail> {
  let from: number | undefined;
  do {
    const tail = run.logTail(line, { from, bytes: LOG_BYTES });
    if (tail.end !== from) yield tail;
    from = tail.end;
  } while (await rest(POLL_MS, signal));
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

function rest(ms: number, signal: AbortSignal): Promise<boolean> {
  return delay(ms, true, { signal }).catch(() => false);
}
