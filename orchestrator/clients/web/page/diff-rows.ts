import parseDiff from "parse-diff";
import { clip } from "../../../../briefs/common/text.js";
import type { Finding, LineReport } from "../../../index.js";
import { highlight, type Token } from "./highlight.js";

const LONGEST_ROW = 2000;
const INVISIBLE = /[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu;

export interface DiffRow {
  kind: "file" | "hunk" | "add" | "del" | "normal";
  path: string;
  text: string;
  /** Its numbers before and after the change. */
  old?: number | undefined;
  new?: number | undefined;
  findings: Finding[];
}

/** Every file's rows in one list, each with its findings. `unplaced` are about no file of the diff. */
export function rowsOf(patch: string, findings: Finding[]): { rows: DiffRow[]; unplaced: Finding[] } {
  const rows = parseDiff(patch).flatMap((file): DiffRow[] => {
    const path = visible((file.deleted ? file.from : file.to) ?? "");
    const row = (kind: DiffRow["kind"], text: string): DiffRow => ({ kind, path, text: visible(text), findings: [] });
    const body = file.chunks.flatMap(({ content, changes }) => [
      row("hunk", content),
      ...changes.map((change): DiffRow => {
        if (change.content.startsWith("\\")) return row("hunk", change.content);
        const numbers =
          change.type === "normal"
            ? { old: change.ln1, new: change.ln2 }
            : { [change.type === "add" ? "new" : "old"]: change.ln };
        return { ...row(change.type, change.content.slice(1)), ...numbers };
      }),
    ]);
    return [row("file", describeFile(file)), ...body];
  });
  const unplaced = findings.filter((finding) => {
    // A reopened line shows a file twice, and the review is of the later change.
    const start = rows.findLastIndex(
      ({ kind, path }) => kind === "file" && path === finding.file?.replace(/^\.\//, ""),
    );
    const file = rows[start];
    const exact = rows.find((row, at) => at > start && row.path === file?.path && row.new === (finding.line ?? -1));
    (exact ?? file)?.findings.push(finding);
    return !file;
  });
  return { rows, unplaced };
}

/** Whether the line has changed since its latest findings, whose row numbers then no longer fit its diff. */
export function isReworked(history: LineReport["history"]): boolean {
  const found = history.findLastIndex(({ step, output }) => step === "review" && output);
  return history.slice(found + 1).some(({ step }) => /^(build|repair|claim)\b/.test(step));
}

/** Each side of each hunk is coloured as the code that it is. */
export function tokensOf(rows: DiffRow[]): Map<DiffRow, Token[]> {
  const stretches: DiffRow[][] = [[]];
  for (const row of rows) {
    if (row.kind === "file" || row.kind === "hunk") stretches.push([]);
    else stretches.at(-1)?.push(row);
  }
  const tokens = new Map<DiffRow, Token[]>();
  for (const stretch of stretches) {
    for (const otherSide of ["add", "del"]) {
      const side = stretch.filter(({ kind }) => kind !== otherSide);
      const texts = side.map(({ text }) => text);
      const coloured = highlight(side[0]?.path ?? "", texts);
      for (const [at, row] of side.entries()) tokens.set(row, coloured[at] ?? []);
    }
  }
  return tokens;
}

function describeFile({ from, to, additions, deletions, chunks, ...file }: parseDiff.File): string {
  const what = file.new ? "new" : file.deleted ? "deleted" : from !== to && `renamed from ${from}`;
  const mode = file.oldMode && file.newMode && file.oldMode !== file.newMode && `mode ${file.newMode}`;
  return [what, mode, chunks.length > 0 ? `+${additions} −${deletions}` : "no text to show"]
    .filter(Boolean)
    .join(" · ");
}

/** Makes control characters visible, so that code cannot hide or reorder what a person reads. */
function visible(text: string): string {
  const spell = (character: string): string =>
    `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`;
  return clip(text.replace(/\r$/, ""), LONGEST_ROW).replace(INVISIBLE, spell);
}
