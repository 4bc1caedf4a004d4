import { createHash } from "node:crypto";
import {
  closeSync,
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { isReachable } from "../../../base/git/on-disk.js";

/** Equal for two files exactly when their kind, permissions and bytes are. A path with no file is `ABSENT`. */
export type Fingerprint = string;

export const ABSENT = "absent";
/** A folder, a device, an unreadable file, or a path through a symlink: nothing that may be replaced. */
export const NOT_A_FILE = "not a file";

const chunk = Buffer.allocUnsafe(256 * 1024);

export function fingerprint(root: string, path: string): Fingerprint {
  const file = join(root, path);
  try {
    if (!isReachable(root, path)) return NOT_A_FILE;
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return ABSENT;
    if (stats.isSymbolicLink()) return `link ${readlinkSync(file, "hex")}`;
    if (!stats.isFile()) return NOT_A_FILE;
    const hash = hashOf(file);
    // An editor may have put another file there while this one was read.
    return lstatSync(file).ino === stats.ino ? `${stats.mode.toString(8)} ${hash}` : NOT_A_FILE;
  } catch {
    return NOT_A_FILE;
  }
}

function hashOf(file: string): string {
  const hash = createHash("sha256");
  const descriptor = openSync(file, "r");
  try {
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      hash.update(chunk.subarray(0, size));
    }
  } finally {
    closeSync(descriptor);
  }
  return hash.digest("base64");
}

/** Everything under a folder; `folders` includes the folder itself. */
export function contentsOf(root: string, folder: string): { files: string[]; folders: string[] } {
  const files: string[] = [];
  const folders = [folder];
  for (const parent of folders) {
    for (const entry of readdirSync(join(root, parent), { withFileTypes: true })) {
      (entry.isDirectory() ? folders : files).push(`${parent}/${entry.name}`);
    }
  }
  return { files, folders };
}

/** Copies a file with its permissions, or a symlink as it is. */
export function copy(from: string, to: string): void {
  if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from, "buffer"), to);
  else copyFileSync(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
}

/** Makes a hard link, which needs no space and shows later writes, or failing that a copy. */
export function linkOrCopy(from: string, to: string): void {
  try {
    // On macOS, a hard link to a symlink would be one to its target.
    if (lstatSync(from).isFile()) linkSync(from, to);
    else copy(from, to);
  } catch {
    // Another file system, or one without hard links.
    copy(from, to);
  }
}
