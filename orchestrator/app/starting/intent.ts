import type { Plan } from "../../../briefs/plans/plan.js";
import type { SettingsLayer } from "../../../briefs/settings/settings-schema.js";
import type { Place, RunRecord } from "../../base/ledger/records.js";
import type { RunLedger } from "../../base/ledger/run-ledger.js";
import type { Confirmation } from "../../base/settings/confirm.js";
import type { ReviewOptions } from "./own-work.js";

export interface StartOptions {
  /** For a one-shot. */
  goal?: string | undefined;
  /** The path of a plan. With neither this nor a goal, a run is resumed. */
  plan?: string | undefined;
  /** In place of a plan: the open GitHub issues that have this label. */
  issues?: string | undefined;
  /** They win over every settings file, and hold for later commands on the run. */
  settings?: SettingsLayer | undefined;
  /** Start a new run even if there is one to resume. */
  fresh?: boolean | undefined;
  /** Use detected commands without asking. */
  yes?: boolean | undefined;
  /** Run only this milestone's lines. */
  milestone?: string | undefined;
  /** Run this front of the plan, as a run of its own. */
  front?: string | undefined;
  /** Start only builders, or only reviewers. */
  role?: "build" | "review" | undefined;
  /** Stay up when there is nothing to do, and take up the plan whenever it is edited. */
  watch?: boolean | undefined;
  /** In place of a goal or a plan: judge a person's own work. */
  review?: ReviewOptions | undefined;
  /** Asks a person to confirm detected commands. */
  ask?: Confirmation["ask"];
}

/** What a controller takes up when it gets the run's lock. */
export interface Intent {
  id: string;
  isResumed: boolean;
  /** Unset when the plan's file is gone, and the stored lines go on as they are. */
  plan?: Plan | undefined;
  record: Pick<RunRecord, "flags" | "yes" | "settings" | "planSettings" | "milestone" | "role" | "review" | "brakes">;
  /** Each as it would be if it were new to the run. */
  repos: Record<string, Place>;
  notify: string | undefined;
  detected: string[];
  /** From reading the plan. */
  warnings: string[];
  /** Set under `watch`: reads the plan and the settings again. */
  reload?: (() => Promise<Intent>) | undefined;
}

/** Makes a run the one that later commands mean. A review that changes nothing does not take another run's place. */
export function markUsed(run: RunLedger, { review }: Pick<RunRecord, "review">): void {
  if (review?.fix !== false) run.markUsed();
}
