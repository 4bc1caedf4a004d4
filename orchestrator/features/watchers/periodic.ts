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
