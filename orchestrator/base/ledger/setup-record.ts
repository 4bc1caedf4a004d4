/** The part of a tree that a step of setup depends on. */
export interface Inputs {
  globs: string[];
  /** Exact paths of files and folders. */
  paths?: string[];
  /** Globs of files that count only when they come, go or change their mode. */
  listed?: string[];
}

/** A script that a package manager runs as part of an install. */
export interface LifecycleScript {
  /** The package's folder, from the top of the worktree. */
  folder: string;
  name: string;
  /** What the package manager set NODE_ENV to. */
  nodeEnv: string;
}

/** A step of setup that has passed. The files that it made are listed beside the slot, since they can be very many. */
export interface StepRecord {
  id: string;
  /** Unset when the step may read anything, so that its result is valid for one tree only. */
  inputs?: Inputs | undefined;
  /** A hash of all that the step wrote. Unset for an install, the last step, or too many files. */
  digest?: string | undefined;
  /** The tracked files that it changed, and a tree that has them as it left them. */
  edits?: { tree: string; paths: string[] } | undefined;
  /** The project's own scripts, which an install left to the next step. */
  scripts?: LifecycleScript[] | undefined;
}

/** What setup, `copy` and `keep` have left in a slot. */
export interface SetupRecord {
  setup?:
    | {
        /** The tree for which the steps' results are valid. */
        tree: string;
        /** Unset in format 1, whose slots are set up afresh. */
        steps?: StepRecord[];
        /** By path, the version of each thing outside the tree that setup can read: copies and other repositories. */
        surroundings?: Record<string, string>;
        /** The folders that setup left, which may be empty. */
        folders: string[];
      }
    | undefined;
  /** What setup created. */
  installed: string[];
  copied: string[];
  /** The paths that `keep` names, which outlast a checkout. */
  caches: string[];
  /** To run before the slot is given back. */
  teardown: string[];
}
