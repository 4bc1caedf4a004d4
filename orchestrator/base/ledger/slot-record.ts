import type { SetupRecord } from "./setup-record.js";

/** Unsaved work in a slot, and the pin that must hold it before the slot is used again. */
export interface PendingWork {
  ref: string;
  baseline: string;
  /** When the session got the slot. Newer files in the folders that setup made may be the session's. */
  since?: number | undefined;
}

/** What a disk can hold, under the names of git's `core` settings. */
export interface DiskTraits {
  ignoreCase: boolean;
  fileMode: boolean;
  symlinks: boolean;
}

/** What is known about a slot between uses, and after a crash. */
export interface SlotRecord extends SetupRecord {
  tenant?: PendingWork | undefined;
  /** Why the pool must pass it over: a person has claimed it, or it has changes that no snapshot can hold. */
  keptFor?: "claim" | "unsaved" | undefined;
  /** The changes that no snapshot can hold, stored in case the controller is killed before it blocks the line. */
  unsaved?: { ref: string; paths: string[]; worktree: string } | undefined;
  /** The files are exactly those of the private index, besides what setup, `copy` and `keep` account for. */
  isTidy: boolean;
  /** Unset for a slot that was last checked out with the user's own git folder and settings, by an earlier release. */
  disk?: DiskTraits | undefined;
}
