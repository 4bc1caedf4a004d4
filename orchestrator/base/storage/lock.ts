import { existsSync, mkdirSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isBusy, isDamage, Sqlite } from "./sqlite.js";

export const POLL_MS = 50;

export interface Lock {
  release(): void;
}

/** A kernel lock on a file: it dies with its process, and never expires under a sleeping laptop. */
export function tryLock(path: string, blockForMs = 0): Lock | undefined {
  mkdirSync(dirname(path), { recursive: true });
  return lockBy(path, "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE", blockForMs);
}

function lockBy(path: string, sql: string, busyTimeoutMs = 0): Lock | undefined {
  const db = new Sqlite(path, { busyTimeoutMs });
  try {
    db.exec(sql);
    return { release: () => db.close() };
  } catch (error) {
    db.close();
    if (isBusy(error)) return undefined;
    if (!isDamage(error)) throw error;
    // The lock file is damaged. It holds no data, and nobody has the lock if it could be read, so it is safe to empty.
    truncateSync(path);
    return lockBy(path, sql, busyTimeoutMs);
  }
}

async function waitForLock(path: string, signal?: AbortSignal): Promise<Lock> {
  for (;;) {
    const lock = tryLock(path);
    if (lock) return lock;
    await delay(POLL_MS, undefined, { signal });
  }
}

/** Everyone takes locks in the same order, so that no two wait for each other. */
export async function withLocks<Result>(
  paths: string[],
  work: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const locks: Lock[] = [];
  try {
    for (const path of [...new Set(paths)].sort()) locks.push(await waitForLock(path, signal));
    return await work();
  } finally {
    for (const lock of locks) lock.release();
  }
}

/** Tests the lock by reading, without taking it, so that two callers at once do not see each other as its holder. */
export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const lock = lockBy(path, "PRAGMA schema_version");
  lock?.release();
  return !lock;
}
