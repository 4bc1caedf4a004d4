const TICK_MS = 1000;

/**
 * Like `setTimeout`, but time asleep or suspended does not count: however late a tick comes, it counts as one tick.
 * Returns the function that cancels it.
 */
export function afterAwake(ms: number, callback: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    timer = left > TICK_MS ? setTimeout(wait, TICK_MS, left - TICK_MS) : setTimeout(callback, left);
  };
  wait(ms);
  return () => clearTimeout(timer);
}
