import { statfsSync } from "node:fs";

const ENOUGH_BYTES = 256 * 1024 * 1024;
const ENOUGH_FILES = 1_000;
const ENOUGH_SHARE = 0.05;

/** Git's messages for a full disk, which depend on what it was writing. */
export const OUT_OF_SPACE = /No space left|Out of diskspace|quota exceeded/i;

/** Zero where the folder cannot be read. */
export function freeBytes(folder: string): number {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return isNearlyFull(folder) ? 0 : bavail * bsize;
  } catch {
    return 0;
  }
}

export function isNearlyFull(folder: string): boolean {
  const { bavail, blocks, bsize, ffree, files } = statfsSync(folder);
  // A file system that has no such limit reports a total of zero.
  const isScarce = (free: number, total: number, enough: number): boolean =>
    free < Math.min(enough, total * ENOUGH_SHARE);
  return isScarce(bavail * bsize, blocks * bsize, ENOUGH_BYTES) || isScarce(ffree, files, ENOUGH_FILES);
}
