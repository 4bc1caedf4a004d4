import Mustache from "mustache";
import { clip, fenced } from "../common/text.js";
import type { Decision, LineSpec, Plan } from "../plans/plan.js";
import type { Finding } from "./results.js";
import { type FileDiff, fitDiff } from "./review-diff.js";
import { describeFinding, type Setback } from "./setbacks.js";
import buildTemplate from "./templates/build.md?raw";
import reviewTemplate from "./templates/review.md?raw";
import taskTemplate from "./templates/task.md?raw";

const LONGEST_NOTES = 8_000;
const LONGEST_HAND_OFF = 1_000;
const MOST_HAND_OFFS = 30;
const MOST_IGNORED = 100;
const LONGEST_DIFF = 150_000;

/** What is asked, as builder and reviewer both read it. */
export interface Task {
  plan: Omit<Plan, "lines">;
  /** Unset for a one-shot, whose goal says it all. */
  spec?: LineSpec | undefined;
  words: { text: string; question?: string | undefined }[];
  decisions?: Decision[] | undefined;
  /** How many of `words`, the user's `tell` messages, merged work has already met. Unset when nothing has merged. */
  wordsMerged?: number | undefined;
}

export interface BuildFacts {
  role: "build" | "repair";
  worktree: string;
  port: number;
  notesPath: string;
  resultPath: string;
  isReviewed: boolean;
  gates: string[];
  /** The gate that failed before any line started. */
  redBefore?: string | undefined;
  reserved: string[];
  /** The commands that a confined builder is sure to be allowed. */
  allow?: string[];
  neighbours: { id: string; owns: string[] }[];
  handOffs: { id: string; title: string; summary?: string | undefined }[];
  lessons: string[];
  /** The run's other repositories, from the worktree. */
  siblings?: string[];
  hasWork: boolean;
  setbacks: Setback[];
  conflicts: string[];
  /** New files of the earlier work that an ignore rule hides. */
  ignored?: string[] | undefined;
  notes: string;
}

/** What repairs have done to work that a reviewer had approved. */
export interface RepairFacts {
  approved: string;
  /** The paths that conflict when `approved` is merged onto the baseline. */
  conflicts: string[];
  /** From that merge to the commit under review. */
  diff: FileDiff[];
}

export interface ReviewFacts {
  worktree: string;
  /** Unset when the verdict is the session's final answer. */
  resultPath?: string | undefined;
  baseline: string;
  commit: string;
  diff: FileDiff[];
  /** When set, its diff is shown, and `diff` gives only the list of files. */
  repair?: RepairFacts | undefined;
  gates: { command: string; flaky: boolean }[];
  /** The gates that run beside the review. */
  pendingGates?: string[] | undefined;
  flags: string[];
  /** The findings of earlier rejections, and the diff since the last. */
  earlier: Finding[];
  sinceEarlier: FileDiff[];
  unchanged?: string | undefined;
  /** Why the last review of this commit gave no verdict. */
  lastTry?: string | undefined;
  mutations: string[];
  ownMutations: boolean;
  /** What to run the software against, and the port for it. */
  observations: string[];
  port: number;
}

export function buildBrief(task: Task, facts: BuildFacts): string {
  return render(buildTemplate, task, {
    ...facts,
    isRepair: facts.role === "repair",
    hasHistory: facts.hasWork || facts.setbacks.length + facts.conflicts.length + facts.notes.trim().length > 0,
    owns: codeList(task.spec?.owns ?? []),
    mutations: task.spec?.mutations.map(listItem) ?? [],
    reserved: codeList(facts.reserved),
    allow: codeList(facts.allow ?? []),
    ignored: quote(facts.ignored?.slice(0, MOST_IGNORED).join("\n")),
    siblings: codeList(facts.siblings ?? []),
    neighbours: facts.neighbours.map(({ id, owns }) => ({ id, owns: codeList(owns) })),
    handOffs: facts.handOffs
      .slice(0, MOST_HAND_OFFS)
      .map((line) => ({ ...line, summary: listItem(clip(line.summary ?? "", LONGEST_HAND_OFF)) })),
    lessons: facts.lessons.map(listItem),
    setbacks: facts.setbacks.map((setback) => ({ ...setback, output: quote(setback.output) })),
    notes: quote(facts.notes.slice(-LONGEST_NOTES)),
  });
}

export function reviewBrief(task: Task, facts: ReviewFacts): string {
  const { repair } = facts;
  const shown = fitDiff((repair ?? facts).diff, LONGEST_DIFF);
  const files = repair ? facts.diff : shown.files;
  return render(reviewTemplate, task, {
    ...facts,
    files: quote(files.map(describeFile).join("\n")),
    diff: quote(shown.text, "diff"),
    repair: repair && {
      approved: repair.approved,
      conflicts: quote(repair.conflicts.join("\n")),
      repaired: quote(shown.files.map(describeFile).join("\n")),
    },
    isDiffCut: shown.files.some(({ isCut }) => isCut),
    isEmpty: files.length === 0,
    flags: facts.flags.map(listItem),
    earlier: facts.earlier.map(describeFinding).map(listItem),
    sinceEarlier: quote(fitDiff(facts.sinceEarlier, LONGEST_DIFF / 5).text, "diff"),
    mutations: facts.mutations.map(listItem),
    wantsMutations: facts.ownMutations || facts.mutations.length > 0,
    observations: facts.observations.map(listItem),
    runsIt: facts.observations.length > 0,
    unchanged: quote(facts.unchanged),
  });
}

function describeFile({ path, how, isGenerated, isCut }: Omit<FileDiff, "patch"> & { isCut?: boolean }): string {
  return `${path} (${[how, isGenerated && "looks generated", isCut && "cut short below"].filter(Boolean).join(", ")})`;
}

function render(template: string, { plan, spec, words, wordsMerged, decisions = [] }: Task, facts: object): string {
  const view = {
    goal: quote(plan.goal),
    context: plan.context?.trim(),
    interfaces: quote(plan.interfaces),
    line: spec && { title: spec.title, brief: spec.brief?.trim() ?? "" },
    accept: spec?.accept.map(listItem) ?? [],
    words: words.map(({ text, question }, index) => ({
      text: quote(text),
      question: quote(question),
      isMet: index < (wordsMerged ?? 0),
    })),
    hasWords: words.length + decisions.filter(({ by }) => by === "user").length > 0,
    laterWords: decisions.filter(({ by }) => by === "user").map(({ text }) => quote(text)),
    decisions: decisions.filter(({ by }) => by !== "user").map(({ text }) => listItem(text)),
    isFollowUp: wordsMerged !== undefined,
    ...facts,
  };
  return Mustache.render(template, view, { task: taskTemplate }, { escape: String });
}

export function quote(text: string | undefined, language?: string): string {
  return text?.trim() ? fenced(text, language) : "";
}

/** Indented, so that text of several lines cannot pass for a heading of the brief. */
export function listItem(text: string): string {
  return text.trim().replaceAll("\n", "\n  ");
}

export function codeList(items: string[]): string {
  return items.map((item) => `\`${item}\``).join(", ");
}
