import type { Watcher } from "../../engine/ports.js";

/** A watcher that looks at a steady pace, for the first time one period from now. */
export function periodic(name: string, everyMs: number, look: Watcher["look"]): Watcher {
  let dueAt: number | undefined;
  return {
    name,
    look,
    isDue({ time }) {
      dueAt ??= time + everyMs;
      if (time < dueAt) return false;
      dueAt = time + everyMs;
      return true;
    },
  };
}

/** A look may take this share of the time until the next. */
const MOST_SHARE = 0.01;

/** As `periodic`, for work that blocks the process and grows with the plan. The longer it takes, the rarer it is. */
export function sparing(name: string, everyMs: number, work: () => void): Watcher {
  let dueAt: number | undefined;
  let restMs = everyMs;
  return {
    name,
    async look() {
      const startedAt = performance.now();
      dueAt = undefined;
      work();
      restMs = Math.max(everyMs, (performance.now() - startedAt) / MOST_SHARE);
    },
    isDue({ time }) {
      dueAt ??= time + restMs;
      return time >= dueAt;
    },
  };
}
