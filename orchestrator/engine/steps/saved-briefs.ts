import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Role } from "../../../briefs/roles/results.js";
import type { Line } from "../../../machines/line.js";
import type { RunState } from "../../base/ledger/run-state.js";

export function briefName({ step }: Line, role: Role): string {
  return `${step}-${role}.md`;
}

/** Saves a masked brief in the line's folder, and returns its path. */
export function saveBrief(run: RunState, id: string, name: string, brief: string): string {
  const path = run.ledger.linePath(id, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, brief);
  return path;
}
