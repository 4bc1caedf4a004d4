import type { SettingsLayer } from "../settings/settings-layer.js";
import type { LineSpec, Plan } from "./plan.js";

export interface ReadPlan {
  /** It has no lines when every task of a task file is done. */
  plan: Plan;
  /** Those at the top of a plan of our own. A task file sets none. */
  settings: SettingsLayer;
  warnings: string[];
  /** A task file's plan for a run that already has these lines: they keep their ids, and a ticked box is no edit. */
  resume?(known: LineSpec[]): Plan;
}
