import { together } from "../../../briefs/common/together.js";
import { type Change, type Entry, MODE, type Repository } from "./repository.js";

/** A changed file, with its text on each side. A side that is absent or binary is empty. */
export interface FileEdit extends Change {
  oldText: string;
  newText: string;
  /** Lines that one side has more often than the other, so a line that only moved is in neither. */
  added: string[];
  removed: string[];
  /** The text that can be made out in the new side, if that is binary. */
  strings: string;
}

/** One file at a time, so that a large change is never in memory whole. */
export async function* fileEdits(repo: Repository, changes: Change[]): AsyncGenerator<FileEdit> {
  const bytesOf = async (entry: Entry | undefined): Promise<Buffer> =>
    (entry && entry.mode !== MODE.submodule && (await repo.read(entry.oid))) || Buffer.alloc(0);
  const textOf = (bytes: Buffer): string => (isBinary(bytes) ? "" : bytes.toString());
  for (const change of changes) {
    const [before, after] = await together([bytesOf(change.before), bytesOf(change.after)]);
    const [oldText, newText] = [textOf(before), textOf(after)];
    const strings = isBinary(after) ? stringsIn(after) : "";
    yield { ...change, oldText, newText, strings, ...compareLines(oldText, newText) };
  }
}

export function compareLines(oldText: string, newText: string): Pick<FileEdit, "added" | "removed"> {
  const [before, after] = [linesOf(oldText), linesOf(newText)];
  return { added: surplus(after, before), removed: surplus(before, after) };
}

function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8_000).includes(0);
}

/** Runs of printable characters, as ASCII or as UTF-16. */
function stringsIn(bytes: Buffer): string {
  const runs = bytes.toString("latin1").match(/[ -~]{8,}|(?:[ -~]\0){8,}/g) ?? [];
  return runs.join("\n").replaceAll("\0", "");
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trimEnd())
    .filter(Boolean);
}

function surplus(lines: string[], others: string[]): string[] {
  const spare = new Map<string, number>();
  for (const line of others) spare.set(line, (spare.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = spare.get(line) ?? 0;
    if (count > 0) spare.set(line, count - 1);
    return count === 0;
  });
}
