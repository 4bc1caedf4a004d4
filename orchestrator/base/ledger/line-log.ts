import { closeSync, openSync, writeSync } from "node:fs";
import { clip } from "../../../briefs/common/text.js";

const HEAD_BYTES = 2 * 1024 * 1024;
const TAIL_ENTRIES = 100;
const LONGEST_ENTRY = 16 * 1024;

const MARKS = { text: "", tool: "> ", denied: "denied: ", error: "error: " };

/** One session's part of a line's log. Past a size, only the last entries are kept. */
export class LineLog {
  private readonly descriptor: number;
  private size = 0;
  private readonly tail: string[] = [];
  private skipped = 0;

  constructor(path: string, title: string) {
    this.descriptor = openSync(path, "a");
    writeSync(this.descriptor, `── ${title} · ${new Date().toISOString()} ──\n`);
  }

  write(kind: keyof typeof MARKS, text: string): void {
    const entry = `${MARKS[kind]}${clip(text.trimEnd(), LONGEST_ENTRY)}\n`;
    if (this.size < HEAD_BYTES) this.size += writeSync(this.descriptor, entry);
    else if (this.tail.push(entry) > TAIL_ENTRIES) {
      this.tail.shift();
      this.skipped++;
    }
  }

  close(): void {
    if (this.skipped > 0) this.tail.unshift(`[${this.skipped} entries left out]\n`);
    if (this.tail.length > 0) writeSync(this.descriptor, this.tail.join(""));
    closeSync(this.descriptor);
  }
}
