import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { together } from "../../briefs/common/together.js";

/** The latest `ctime` under a folder, which a program cannot set, and which moves when a file leaves too. */
export async function lastChange(path: string): Promise<number> {
  const changedAt = (file: string): Promise<number> =>
    lstat(file).then(
      ({ ctimeMs }) => ctimeMs,
      () => 0,
    );
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  const files = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => join(path, name));
  const times = await together([path, ...files].map(changedAt));
  for (const entry of entries) if (entry.isDirectory()) times.push(await lastChange(join(path, entry.name)));
  return times.reduce((latest, time) => Math.max(latest, time));
}
