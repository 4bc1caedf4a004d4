import type { Board } from "../../../machines/scheduler.js";
import { placesOf } from "./places.js";
import type { RunRecord } from "./records.js";

/** The scheduler's board as a run's record has it, with nothing at work. */
export function boardOf(record: RunRecord, { specs, lines }: Pick<Board, "specs" | "lines">): Board {
  const { plan, approved, arrived, settings, milestone, role, holders } = record;
  const red = placesOf(record).filter(([, { redBaseline }]) => redBaseline?.isMended === false);
  return {
    specs,
    lines,
    milestones: plan.milestones,
    approved,
    arrived,
    jobs: settings.jobs,
    milestone,
    role,
    working: new Set(),
    isTipRed: red.some(([name]) => name === undefined),
    redRepos: red.flatMap(([name]) => name ?? []),
    isClaimed: (id) => holders?.[id]?.isMine ?? false,
  };
}
