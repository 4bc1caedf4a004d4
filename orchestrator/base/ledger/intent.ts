import type { Plan } from "../../../briefs/plans/plan.js";
import type { Place, RunRecord } from "./records.js";
import type { RunLedger } from "./run-ledger.js";
import { onlyJudges, type Source } from "./source.js";

/** What a controller takes up when it gets the run's lock. */
export interface Intent {
  id: string;
  isResumed: boolean;
  /** Unset when the plan's file is gone, and the stored lines go on as they are. */
  plan?: Plan | undefined;
  record: Pick<RunRecord, "flags" | "yes" | "settings" | "planSettings" | "milestone" | "role" | "brakes">;
  /** The other repositories, each as it would be if it were new to the run. */
  repos: Record<string, Place>;
  notify: string | undefined;
  /** The commands that were detected rather than set. */
  detected: string[];
  /** From reading the plan. */
  warnings: string[];
  /** Set under `watch`: reads the plan and the settings again. */
  reload?: (() => Promise<Intent>) | undefined;
}

/** Makes a run the one that later commands mean. A review that changes nothing does not take another run's place. */
export function markUsed(run: RunLedger, source: Source): void {
  if (!onlyJudges(source)) run.markUsed();
}
