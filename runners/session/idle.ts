import { afterAwake } from "../process/awake-timer.js";
import { lastChange } from "./last-change.js";

const LONGEST_TICK_MS = 1000;

export interface IdleWatch {
  /** Notes a sign of life. */
  touch(): void;
  cancel(): void;
}

/** Calls `onIdle` after `idleMs` of awake time with no touch, nothing busy and no change under `folder`. */
export function watchIdle(idleMs: number, folder: string, isBusy: () => boolean, onIdle: () => void): IdleWatch {
  const tickMs = Math.min(idleMs / 4, LONGEST_TICK_MS);
  /** When each tick since the last sign of life came. Ticks are counted, so that time asleep does not count. */
  let quietTicks: number[] = [];
  let isCancelled = false;
  // The first tick closes a period that was only partly quiet.
  const isDue = (): boolean => (quietTicks.length - 1) * tickMs >= idleMs;

  const tick = async (): Promise<void> => {
    if (isBusy()) quietTicks = [];
    else quietTicks.push(Date.now());
    if (isDue()) {
      const changed = await lastChange(folder);
      quietTicks = quietTicks.filter((time) => time > changed);
    }
    if (isCancelled) return;
    if (isDue()) onIdle();
    else cancelTick = afterAwake(tickMs, tick);
  };
  let cancelTick = afterAwake(tickMs, tick);

  return {
    touch: () => {
      quietTicks.length = 0;
    },
    cancel: () => {
      isCancelled = true;
      cancelTick();
    },
  };
}
