import { chmodSync, mkdirSync, renameSync, rmdirSync, rmSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { isFileOrLink, isReachable, statsOf } from "../../../base/git/on-disk.js";
import { ABSENT, copy, type Fingerprint, fingerprint, linkOrCopy, NOT_A_FILE } from "./disk.js";
import { type Journal, stagedIn } from "./journal.js";
import type { Step } from "./steps.js";

interface Position {
  root: string;
  journal: Journal;
  /** The step's number. */
  at: number;
}

/** Under this name, the work folder keeps the file that a step replaced. */
export const backupName = (at: number): string => `old-${at}`;

/** Makes one change to the disk. It returns false, and changes nothing, if the path is no longer as the plan saw it. */
export function takeStep(position: Position, step: Step): boolean {
  const { root, journal, at } = position;
  const { path } = step;
  if (step.kind === "mkdir") return makeFolder(root, path);
  if (step.kind === "rmdir") {
    removeIfEmpty(root, path);
    return true;
  }
  if (step.from === NOT_A_FILE) return false;
  if (step.from !== ABSENT) {
    if (!isFileOrLink(root, path)) return false;
    const backup = join(journal.folder, backupName(at));
    rmSync(backup, { force: true });
    linkOrCopy(join(root, path), backup);
  }
  const staged = join(stagedIn(journal.folder), path);
  return replaceIfUnchanged(
    position,
    path,
    step.from,
    step.to === ABSENT ? undefined : (temporary) => copy(staged, temporary),
  );
}

/** Takes a step back, but leaves alone whatever the user has changed since. */
export function undoStep(position: Position, step: Step): void {
  const { root, journal, at } = position;
  const { path } = step;
  if (step.kind === "mkdir") removeIfEmpty(root, path);
  else if (step.kind === "rmdir") {
    if (!statsOf(root, path) && makeFolder(root, path, step.mode)) chmodSync(join(root, path), step.mode);
  } else if (step.from === ABSENT) replaceIfUnchanged(position, path, step.to);
  else if (statsOf(journal.folder, backupName(at))) {
    replaceIfUnchanged(position, path, step.to, (temporary) =>
      linkOrCopy(join(journal.folder, backupName(at)), temporary),
    );
  }
}

/** Replaces a file with the one that `create` makes, or deletes it, provided that it is still as `expected`. */
function replaceIfUnchanged(
  { root, journal }: Position,
  path: string,
  expected: Fingerprint,
  create?: (temporary: string) => void,
): boolean {
  if (!isReachable(root, path)) return false;
  const file = join(root, path);
  const temporary = join(dirname(file), journal.temporaryName);
  try {
    create?.(temporary);
    if (fingerprint(root, path) !== expected) return false;
    if (create) renameSync(temporary, file);
    else unlinkSync(file);
    return true;
  } finally {
    rmSync(temporary, { force: true });
  }
}

function makeFolder(root: string, path: string, mode = 0o777): boolean {
  if (!isReachable(root, path)) return false;
  const stats = statsOf(root, path);
  if (!stats) mkdirSync(join(root, path), mode);
  return !stats || stats.isDirectory();
}

function removeIfEmpty(root: string, path: string): void {
  try {
    if (isReachable(root, path)) rmdirSync(join(root, path));
  } catch {
    // The folder is not empty, and stays. If a new file needs its path, that file's step fails.
  }
}
