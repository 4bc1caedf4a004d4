import { setTimeout as delay } from "node:timers/promises";

/** The engine's only source of time, so that its tests can let hours pass at once. */
export interface Clock {
  now(): number;
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => delay(ms, undefined, { signal }),
};
