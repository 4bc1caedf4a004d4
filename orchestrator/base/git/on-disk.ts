import { lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { ancestors } from "./paths.js";

/** File times come from a coarser clock than ours. */
export const CLOCK_LAG_MS = 10;

/** Whether every folder above a path is there and is no symlink, so that the path means what it says. */
export function isReachable(root: string, path: string): boolean {
  return ancestors(path).every((folder) => lstatSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory());
}

/** What is at a path. It follows no symlink on the way. */
export function statsOf(root: string, path: string): Stats | undefined {
  return isReachable(root, path) ? lstatSync(join(root, path), { throwIfNoEntry: false }) : undefined;
}

export function isFileOrLink(root: string, path: string): boolean {
  const stats = statsOf(root, path);
  return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
}

/** Whether a symlink or a file stands where the path needs a folder. A folder that is missing is no obstacle. */
export function isParentBlocked(root: string, path: string): boolean {
  return ancestors(path).some(
    (folder) => lstatSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory() === false,
  );
}

/** Reads something that may be missing or unreadable, and gives `ifUnreadable` on any error. */
export function orElse<Value>(read: () => Value, ifUnreadable: Value): Value {
  try {
    return read();
  } catch {
    return ifUnreadable;
  }
}
