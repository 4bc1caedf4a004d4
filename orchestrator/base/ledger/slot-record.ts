import type { SetupRecord } from "./setup-record.js";

/** Whose work is in the slot, and where it must be saved before anyone else gets in. */
export interface PendingWork {
  ref: string;
  baseline: string;
  /** When the slot was handed over, by which new files in the folders that setup made are told from its own. */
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
  /** Those changes, for a line whose controller was killed before it heard of them. */
  unsaved?: { ref: string; paths: string[]; worktree: string } | undefined;
  /** The files are exactly those of the private index, besides what setup, `copy` and `keep` account for. */
  isTidy: boolean;
  /** Unset for a slot that was last checked out with the user's own git folder and settings, by an earlier release. */
  disk?: DiskTraits | undefined;
}
