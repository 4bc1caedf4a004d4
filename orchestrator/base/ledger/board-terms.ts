import type { Board } from "../../../machines/scheduler.js";
import type { RunRecord } from "./records.js";

type Terms = Pick<Board, "milestones" | "approved" | "arrived" | "jobs" | "milestone" | "role">;

/** The part of the scheduler's board that a run's record settles. */
export function termsOf({ plan, approved, arrived, settings, milestone, role }: RunRecord): Terms {
  return { milestones: plan.milestones, approved, arrived, jobs: settings.jobs, milestone, role };
}
