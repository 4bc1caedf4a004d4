import { overlap } from "../briefs/common/globs.js";
import type { LineSpec, Milestone } from "../briefs/plans/plan.js";
import { type Brake, brakeOn, type Conditions, describeBrake } from "./brakes.js";
import { isSettled, type Line } from "./line.js";

/** All that decides who may go next. */
export interface Board {
  /** In the order of `byPriority`. */
  specs: LineSpec[];
  lines: ReadonlyMap<string, Line>;
  milestones: Milestone[];
  /** Checkpoints that a person has passed. */
  approved: string[];
  jobs: number;
  /** Lines that hold a job: a session of theirs is running, or being prepared. */
  working: ReadonlySet<string>;
  /** Lines that cannot be set going just now, whatever their state. */
  busy?: ReadonlySet<string>;
  /** The tip fails its gates, so only lines that have started may go on. */
  isTipRed: boolean;
  /** The other repositories whose tips fail their gates. */
  redRepos?: string[];
  /** Whether this clone has claimed a line from its team. That counts as started: nobody else can take it. */
  isClaimed?: (id: string) => boolean;
  /** The keys of other fronts' lines that the tip has. */
  arrived?: string[];
  /** Only this milestone's lines may start. */
  milestone?: string | undefined;
  /** Pauses, spending and the time. Unset where no brake is to be considered. */
  conditions?: Conditions;
  /** Only sessions of this role may start. */
  role?: "build" | "review" | undefined;
}

/** How far the plan has come. */
export type PlanProgress = Pick<Board, "specs" | "lines" | "milestones" | "approved" | "arrived">;

export type Wait =
  | { for: "line"; line: string; state: Line["state"] }
  | { for: "milestone" | "checkpoint"; milestone: string }
  | { for: "selection"; milestone: string }
  | { for: "role"; role: "build" | "review" }
  | { for: "front"; line: string; front: string | undefined }
  | Brake
  | { for: "green tip" }
  | { for: "paths" | "resource"; what: string; holder: string }
  | { for: "job"; holders: string[] };

/** The lines to set going now: waiting ones to start, and ones in review to give a reviewer. */
export function schedule(board: Board): string[] {
  const pass = new SchedulingPass(board);
  const started = new Set<string>();
  // Work that is under way comes first: it is nearest to merging, and holds paths that others wait for.
  for (const candidates of [pass.holders.slice(), board.specs]) {
    for (const spec of candidates) {
      const line = board.lines.get(spec.id);
      if (!line || !isQueued(line) || (needsJob(spec, line) && pass.isFull())) continue;
      if (pass.working.has(spec.id) || board.busy?.has(spec.id) || started.has(spec.id)) continue;
      if (pass.waitOf(spec, line)) continue;
      pass.take(spec, line);
      started.add(spec.id);
    }
  }
  return [...started];
}

/** What each queued line waits for. One that could start at once has no entry. */
export function waits(board: Board): Map<string, Wait> {
  const pass = new SchedulingPass(board);
  const found = new Map<string, Wait>();
  for (const spec of board.specs) {
    const line = board.lines.get(spec.id);
    const wait = line && isQueued(line) && !board.working.has(spec.id) && pass.waitOf(spec, line);
    if (wait) found.set(spec.id, wait);
  }
  return found;
}

/** The first milestone that is unfinished, or whose checkpoint a person has yet to pass. */
export function currentMilestone(board: PlanProgress): { index: number; wait: Wait } | undefined {
  if (board.milestones.length === 0) return undefined;
  const open = new Set<string | undefined>();
  for (const spec of board.specs) {
    const line = board.lines.get(spec.id);
    if (line && !isSettled(line)) open.add(spec.milestone);
  }
  for (const [index, { id, checkpoint }] of board.milestones.entries()) {
    if (open.has(id)) return { index, wait: { for: "milestone", milestone: id } };
    if (checkpoint && !board.approved.includes(id)) return { index, wait: { for: "checkpoint", milestone: id } };
  }
  return undefined;
}

/** The milestone that is finished, and waits for a person to pass its checkpoint. */
export function waitingCheckpoint(board: PlanProgress): string | undefined {
  const wait = currentMilestone(board)?.wait;
  return wait?.for === "checkpoint" ? wait.milestone : undefined;
}

function isQueued({ state }: Line): boolean {
  return state === "waiting" || state === "review";
}

function needsJob(spec: LineSpec, line: Line): boolean {
  return line.state === "review" || (line.next === "build" && !spec.manual);
}

/** One round of handing out jobs, paths and resources. */
class SchedulingPass {
  readonly holders: LineSpec[];
  readonly working: Set<string>;
  private readonly milestone: ReturnType<typeof currentMilestone>;

  constructor(private readonly board: Board) {
    this.holders = board.specs.filter((spec) => board.lines.get(spec.id)?.holding);
    this.working = new Set(board.working);
    this.milestone = currentMilestone(board);
  }

  isFull(): boolean {
    return this.working.size >= this.board.jobs;
  }

  take(spec: LineSpec, line: Line): void {
    if (!line.holding) this.holders.push(spec);
    if (needsJob(spec, line)) this.working.add(spec.id);
  }

  waitOf(spec: LineSpec, line: Line): Wait | undefined {
    const wait = line.holding ? undefined : (this.planWait(spec, line) ?? this.holderWait(spec));
    return wait ?? (needsJob(spec, line) ? this.sessionWait(spec, line) : undefined);
  }

  private sessionWait(spec: LineSpec, line: Line): Wait | undefined {
    const role = line.state === "review" ? "review" : "build";
    if (this.board.role && this.board.role !== role) return { for: "role", role };
    const brake = this.board.conditions && brakeOn(this.board.conditions, spec, line);
    if (brake) return brake;
    return this.isFull() ? { for: "job", holders: [...this.working] } : undefined;
  }

  private planWait(spec: LineSpec, line: Line): Wait | undefined {
    const { board, milestone } = this;
    if (board.milestone && spec.milestone !== board.milestone) return { for: "selection", milestone: board.milestone };
    for (const id of spec.after) {
      const state = board.lines.get(id)?.state ?? "dropped";
      if (state !== "merged") return { for: "line", line: id, state };
    }
    const missing = spec.needs?.find(({ key }) => !board.arrived?.includes(key));
    if (missing) return { for: "front", line: missing.line, front: missing.front };
    if (milestone && board.milestones.findIndex(({ id }) => id === spec.milestone) > milestone.index) {
      return milestone.wait;
    }
    const isRed = spec.repo === undefined ? board.isTipRed : board.redRepos?.includes(spec.repo);
    return isRed && line.step === 0 && !board.isClaimed?.(spec.id) ? { for: "green tip" } : undefined;
  }

  private holderWait(spec: LineSpec): Wait | undefined {
    for (const holder of this.holders) {
      const resource = spec.uses.find((name) => holder.uses.includes(name));
      if (resource) return { for: "resource", what: resource, holder: holder.id };
      const glob =
        holder.repo === spec.repo && holder.owns.find((held) => spec.owns.some((wanted) => overlap(held, wanted)));
      if (glob) return { for: "paths", what: glob, holder: holder.id };
    }
    return undefined;
  }
}

export function describeWait(wait: Wait): string {
  switch (wait.for) {
    case "line":
      return ["failed", "dropped", "blocked"].includes(wait.state)
        ? `waits for ${wait.line}, which ${wait.state === "failed" ? "" : "is "}${wait.state}`
        : `waits for ${wait.line}`;
    case "front":
      return `waits for ${wait.line}${wait.front ? `, of the front ${wait.front},` : ""} to reach this run's base`;
    case "milestone":
      return `waits for milestone ${wait.milestone}`;
    case "checkpoint":
      return `waits for a person to pass checkpoint ${wait.milestone}`;
    case "selection":
      return `is not in milestone ${wait.milestone}, which alone was asked for`;
    case "role":
      return `waits for a run with --role ${wait.role}`;
    case "green tip":
      return "waits for a line to land green: the gates were red before the run";
    case "paths":
    case "resource":
      return `waits for ${wait.what}, held by ${wait.holder}`;
    case "job":
      return `waits for a job, held by ${wait.holders.join(", ")}`;
    default:
      return describeBrake(wait);
  }
}
