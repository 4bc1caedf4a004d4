import type { GateFailure } from "../../../briefs/roles/setbacks.js";
import type { Settings } from "../../../briefs/settings/settings.js";
import type { Repository } from "../../base/git/repository.js";
import type { Ledger } from "../../base/ledger/ledger.js";
import type { Warn } from "../../base/ledger/notices.js";
import type { Neighbour } from "./siblings.js";
import type { Slot } from "./slot.js";

export interface CommandOptions {
  env?: Record<string, string>;
  /** Below the slot's top. */
  folder?: string;
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
}

/** What every slot of a controller is furnished with. */
export interface SlotConfig {
  repo: Repository;
  ledger: Ledger;
  settings: Pick<Settings, "setup" | "detectsSetup" | "teardown" | "keep">;
  /** Paths in the user's checkout. */
  copies: string[];
  /** The run's other repositories. */
  neighbours?(): Neighbour[];
  /** Runs a shell command in the slot. Resolves to how it failed, if it did. */
  run(slot: Slot, command: string, options: CommandOptions): Promise<GateFailure | undefined>;
  warn: Warn;
}
