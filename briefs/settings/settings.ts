export type Rigor = "express" | "standard" | "full";
export type DeliveryMode = "files" | "branch" | "commit" | "pr";

/** A `verify` command. */
export interface Gate {
  run: string;
  /** Needed only when a change touches one of these globs. */
  paths?: string[];
  /** Run only on the merged tree, not on each line's own. */
  at?: "landing";
  /** Shared things that it needs to itself. */
  uses?: string[];
}

/** A `setup` command. */
export interface SetupCommand {
  run: string;
  /** Globs of all that it reads. It then runs again only when one of them changes. */
  inputs?: string[];
}

/** Every layer merged, with defaults and detected commands filled in. Plain JSON. */
export interface Settings {
  /** `NAME` or `NAME:MODEL`, one per attempt; the last serves every later one. Never empty. */
  runner: string[];
  /** Unset: the runner that built the line, in a fresh session. */
  reviewer?: string;
  /** Runners to use while one is at its limit, logged out or failing. */
  fallback: string[];
  /** Program paths are absolute, or bare names to look up on PATH. */
  runners: Record<string, { command?: string[] | undefined; acp?: string[] | undefined }>;
  rigor: Rigor;
  verify: Gate[];
  setup: SetupCommand[];
  /** Setup is detected anew for each tree: none was set or found, but a line may add the first dependency. */
  detectsSetup?: boolean;
  teardown: string[];
  /** Patterns in .gitignore syntax. */
  copy: string[];
  /** Patterns in .gitignore syntax. Unset: what Cargo has built in `target/`. */
  keep?: string[];
  passEnv: string[];
  deliver: DeliveryMode;
  base?: string;
  branch?: string;
  jobs: number;
  gateJobs: number;
  ahead: number;
  earlyReview: boolean;
  attempts: number;
  timeoutMs: number;
  idleMs: number;
  /** The limit on metered use. `null` means no limit. */
  budgetUsd: number | null;
  isBudgetSet: boolean;
  /** As the user wrote it. */
  until?: string;
  permissions: "confined" | "full";
  /** Command prefixes: the defaults, and what the user added. */
  allow: string[];
  /** Globs. */
  reserved: string[];
  /** By name. Paths are absolute; the rest is as the user wrote it. */
  repos: Record<string, { path: string } & Record<string, unknown>>;
  team?: { remote: string };
  /** Glob to command. */
  regenerate: Record<string, string>;
}

/** The settings that each repository of a run has for itself. All others are the run's. */
export const REPO_KEYS = [
  "verify",
  "setup",
  "teardown",
  "copy",
  "keep",
  "passEnv",
  "allow",
  "reserved",
  "regenerate",
  "deliver",
  "base",
  "branch",
] as const;
