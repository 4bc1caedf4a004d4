import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Role } from "../../../briefs/roles/results.js";
import type { Line } from "../../../machines/line.js";
import type { RepoContext } from "../context.js";

export interface SessionPaths {
  resultPath: string;
  notesPath: string;
}

/** Outside the worktree, and outside `.git`, where a confined agent may not write. Reviewers never see the notes' folder. */
export function sessionPaths(
  { pool, run }: RepoContext,
  line: string,
  role: Role,
  name = randomUUID().slice(0, 13),
): SessionPaths {
  const folder = join(pool.folder, role === "review" ? "verdicts" : "notes", run.id, line);
  mkdirSync(folder, { recursive: true });
  // By default a name that nobody can know beforehand, so that no builder can write its own approval.
  return { resultPath: join(folder, `result-${name}.json`), notesPath: join(folder, "notes.md") };
}

export function notesPathOf(place: RepoContext, line: string): string {
  return sessionPaths(place, line, "build").notesPath;
}

export function briefName({ step }: Line, role: Role): string {
  return `${step}-${role}.md`;
}

/** Keeps a brief in the line's folder, and returns its name there. */
export function keepBrief({ run, secrets }: RepoContext, id: string, role: Role, brief: string): string {
  const name = briefName(run.line(id), role);
  const path = run.ledger.linePath(id, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, secrets.mask(brief));
  return name;
}
