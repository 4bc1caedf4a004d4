import { quote } from "shell-quote";
import { factsOf } from "../base/delivery-modes.js";
import type { Origin } from "../base/ledger/records.js";
import { isRed } from "./last-check.js";
import type { LineStatus } from "./line-status.js";
import type { RunStatus } from "./status.js";

export interface NextCommand {
  command: string;
  why: string;
}

interface Facts {
  selector: string;
  canResume: boolean;
  spentBudget: number | undefined;
  /** The role that lines wait for. */
  role: string | undefined;
  /** Something has landed that the user does not have. */
  isPending: boolean;
  /** The run's checkout, if the person may be in another. */
  checkout: string | undefined;
  /** The plan, if the run is stuck on a base that is broken and that it will never read again. */
  toRestart: string | undefined;
  /** Lines that wait for one which was dropped. */
  stranded: { line: string; dropped: string }[];
}

/** What a person would want to run now, most pressing first. */
export function nextCommands(
  status: Omit<RunStatus, "next">,
  { selector, canResume, spentBudget, role, isPending, checkout, toRestart, stranded }: Facts,
): NextCommand[] {
  const next: NextCommand[] = [];
  const add = (words: string, why: string): void => void next.push({ command: `autobuild${selector} ${words}`, why });
  const isSingle = status.lines.length === 1;
  for (const line of status.lines) {
    for (const [words, why] of commandsFor(line, isSingle ? "" : ` ${line.id}`)) add(words, why);
  }
  for (const id of new Set(stranded.map(({ dropped }) => dropped))) add(`retry ${id}`, "build it after all");
  for (const id of stranded.map(({ line }) => line)) add(`drop ${id}`, "give it up too");
  if (status.checkpoint) add(`approve ${status.checkpoint}`, "pass the checkpoint");
  if (isPending && !status.live) add("deliver", "deliver what has merged");
  if (isRed(status.delivery.withUserEdits) && !status.live) {
    add("deliver", "check your files again, once you have mended them");
    add(`tell${isSingle ? "" : " LINE"} "…"`, "have an agent mend them");
    add("undo", "take the change back out");
  }
  if (status.delivery.held?.files.length && !factsOf(status.delivery.mode).makesCommits)
    add("deliver --markers", "write conflicts into the files");
  if (spentBudget !== undefined)
    add(
      `run --budget ${Math.ceil(Math.max(spentBudget, status.cost.usd ?? 0) * 2) || 10}`,
      "go on, with a larger budget",
    );
  else if (role && !status.live) add(`run --role ${role}`, `${role} what waits`);
  else if (canResume || status.lines.some(({ blockedBy }) => blockedBy === "passing")) add("run", "go on with the run");
  if (toRestart && !status.live)
    next.push({ command: `autobuild run ${quote([toRestart])} --fresh`, why: "if you have committed a fix" });
  if (
    next.length > 0 ||
    status.live ||
    !status.lines.some(({ state, files }) => state === "merged" && files.length > 0)
  )
    return next;

  const { mode, branch, branchFate = "open" } = status.delivery;
  if (factsOf(mode).hasOwnBranch && !factsOf(mode).pushes && branchFate === "open")
    next.push({
      command: quote(["git", ...(checkout ? ["-C", checkout] : []), "merge", branch ?? ""]),
      why: "take it into your branch",
    });
  if (branchFate === "deleted") add("deliver", "make the deleted branch again");
  add("diff", "read the change");
  add(`tell${isSingle ? "" : " LINE"} "…"`, "ask for a follow-up");
  add("undo", "take it back out");
  return next;
}

export function commandsFor(
  { id, state, blockedBy, isVerified, canOverrule, holder }: LineStatus,
  line: string,
): [string, string][] {
  const retry: [string, string] = [`retry ${id}`, "give it fresh attempts"];
  const approve: [string, string] = [`approve ${id}`, "merge it on your own judgement"];
  const overrule: [string, string][] = canOverrule
    ? [[`approve ${id}`, "overrule that finding, if it is meant to be there"]]
    : [];
  if (holder && !holder.isMine) return holder.isStale ? [[`release ${id} --force`, `free it from ${holder.name}`]] : [];
  if (state === "claimed") return [[`release ${id} --done`, "hand it in"]];
  if (state === "failed") {
    return [
      [`show${line}`, "see why it failed"],
      [`tell${line} "…"`, "give it a hint, and go on"],
      retry,
      ...(isVerified ? [approve] : overrule),
    ];
  }
  switch (blockedBy) {
    case "question":
      return [[`tell${line} "…"`, "answer its question"], ...overrule];
    case "approval":
      return [
        [`diff${line}`, "read the change"],
        [`approve ${id}`, "let it merge"],
        [`tell${line} "…"`, "have it changed"],
      ];
    case "unchanged":
      return [
        [`approve ${id}`, "agree that nothing needs to change"],
        [`tell${line} "…"`, "say what should change"],
      ];
    case "manual":
      return [
        [`claim ${id}`, "get a worktree for it"],
        [`approve ${id}`, "mark it done elsewhere"],
      ];
    case "edited":
      return [
        [`retry ${id}`, "build it anew"],
        [`approve ${id}`, "keep it as it was merged"],
      ];
    case "unsaved":
      return [[`tell${line} "…"`, "go on without those changes"]];
    default:
      return [];
  }
}

/** A review that changes nothing has no agent to steer. */
export function afterReview({ lines, live }: Omit<RunStatus, "next">, origin: Origin): NextCommand[] {
  if (live || lines.every(({ state }) => state === "merged")) return [];
  const ref = origin.includesUncommitted ? "" : ` ${quote([origin.name])}`;
  return lines.some(({ state }) => state === "failed")
    ? [{ command: `autobuild review${ref} --fix`, why: "have an agent mend it; add your --base, if any" }]
    : [{ command: `autobuild review${ref}`, why: "review it again" }];
}
