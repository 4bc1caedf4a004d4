type Values<Tasks> = { -readonly [At in keyof Tasks]: Awaited<Tasks[At]> };

/**
 * `Promise.all`, except that it fails only when every task has ended, and with the first failure in order. Otherwise
 * the caller would free a lock, a slot or a temporary folder that another task is still at work in.
 */
export async function together<Tasks extends readonly unknown[] | []>(tasks: Tasks): Promise<Values<Tasks>> {
  const values = (await Promise.allSettled(tasks)).map((ended) => {
    if (ended.status === "rejected") throw ended.reason;
    return ended.value;
  });
  return values as Values<Tasks>;
}
