import { setTimeout as delay } from "node:timers/promises";
import type { RunLedger } from "../../base/ledger/run-ledger.js";
import type { Listener } from "../../base/ledger/run-state.js";
import { isLocked, type Lock, tryLock } from "../../base/storage/lock.js";
import { type RunStatus, readStatus } from "../../views/status.js";

const FOLLOW_MS = 100;

/** Passes on the events of the process that drives a run, until its lock is free. A run that was stopped stays stopped. */
export async function followUntilFree(
  run: RunLedger,
  signal?: AbortSignal,
  onEvent?: Listener,
): Promise<Lock | "stopped"> {
  let seen = run.lastEventId();
  let isStopped = false;
  for (let round = 0; !signal?.aborted; round++) {
    const lock = tryLock(run.lockPath);
    for (const { id, event } of round > 0 ? run.eventsAfter(seen) : []) {
      onEvent?.(event);
      seen = id;
      isStopped ||= event.type === "stopped";
    }
    if (lock && !isStopped) return lock;
    lock?.release();
    if (lock) break;
    // The notice waits two rounds, since a command that only asks whether the run is live holds the lock for an instant.
    if (round === 2)
      onEvent?.({
        at: Date.now(),
        type: "notice",
        code: "following",
        level: "info",
        text: `Another process is driving ${run.id}. Following it.`,
      });
    await delay(FOLLOW_MS);
  }
  return "stopped";
}

/** Resolves when the run has no controller, has nothing left to do, or needs a person; or when the signal says so. */
export async function waitForRun(run: RunLedger, signal?: AbortSignal): Promise<void> {
  for (let seen = -1; !signal?.aborted && isLocked(run.lockPath); await delay(FOLLOW_MS)) {
    const last = run.lastEventId();
    if (last !== seen && needsPerson(readStatus(run, true))) return;
    seen = last;
  }
}

function needsPerson({ lines, checkpoint, delivery, isIdle }: RunStatus): boolean {
  return (
    isIdle ||
    checkpoint !== null ||
    delivery.held !== null ||
    lines.some(({ state }) => state === "blocked" || state === "failed")
  );
}
