import type { Gate, Rigor } from "../settings/settings.js";

/** One piece of work, small enough for one agent session. */
export interface LineSpec {
  id: string;
  title: string;
  brief?: string;
  accept: string[];
  /** Globs. Empty: anything that is not reserved. */
  owns: string[];
  after: string[];
  /** Added to the plan's gates. */
  verify: Gate[];
  uses: string[];
  /** Faults that the gates must catch. */
  mutations: string[];
  milestone?: string;
  runner?: string[];
  reviewer?: string;
  rigor?: Rigor;
  /** Its name under `repos`. Unset for the checkout that the run belongs to. */
  repo?: string;
  /** Lines of other fronts that must be in the base first. They come from `after`. */
  needs?: { line: string; front?: string | undefined; key: string }[];
  /** A person does it, not an agent. */
  manual?: boolean;
  /** Set, from 1, for a line that came from feedback on the run's pull request. No plan has it. */
  round?: number;
}

export interface Milestone {
  id: string;
  checkpoint: boolean;
  front?: string | undefined;
}

export interface Plan {
  /** The user's own words. */
  goal: string;
  context?: string;
  interfaces?: string;
  milestones: Milestone[];
  lines: LineSpec[];
}

/** Said or settled after a run began. It holds for every line. */
export interface Decision {
  /** `user`: their own words, verbatim. */
  by: "user" | "coordinator";
  text: string;
}

const TITLE_LENGTH = 72;

/** A one-shot is a plan with one line. */
export function oneShotPlan(goal: string): Plan {
  const letters = [...(goal.trim().split(/\r?\n/)[0] ?? "")];
  const title = letters.length > TITLE_LENGTH ? `${letters.slice(0, TITLE_LENGTH - 1).join("")}…` : letters.join("");
  return {
    goal,
    milestones: [],
    lines: [{ id: "main", title, accept: [], owns: [], after: [], verify: [], uses: [], mutations: [] }],
  };
}
