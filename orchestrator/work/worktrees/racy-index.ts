import { lstatSync, lutimesSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { CLOCK_LAG_MS } from "../../base/git/on-disk.js";
import { splitNul } from "../../base/git/run-git.js";
import type { WorkingTree } from "../../base/git/working-tree.js";

/** What it costs to date a file back, and have git read it again. */
const MS_PER_FILE = 0.03;

/**
 * For a new checkout. Git cannot trust a file from the same second as the index, so every command would read those
 * again. This makes the index a second newer than the files, in whichever way is quicker, and any later edit still
 * shows.
 */
export async function avoidRacyIndex(files: WorkingTree): Promise<void> {
  const second = Math.floor(statSync(files.index).mtimeMs / 1000);
  const paths = splitNul((await files.git(["ls-files", "-z"])).stdout).filter((path) => !path.includes("\uFFFD"));
  const isOld = (path: string, at: number): boolean =>
    at % 100 === 0 && lstatSync(join(files.path, path)).mtimeMs < second * 1000;
  // They were written in this order, so a sample shows where that second began.
  const recent = paths.slice(paths.findLastIndex(isOld) + 1);

  const untilNextSecond = (second + 1) * 1000 + CLOCK_LAG_MS - Date.now();
  if (untilNextSecond < recent.length * MS_PER_FILE) {
    await delay(Math.max(0, untilNextSecond));
    // An index begins with "DIRC". Writing that again dates it by the file system's own clock.
    writeFileSync(files.index, "DIRC", { flag: "r+" });
    return;
  }
  for (const path of recent) lutimesSync(`${files.path}/${path}`, second - 1, second - 1);
  await files.git(["update-index", "-q", "--refresh"], { allow: [1] });
}
