import type { Sink } from "./follow.js";

const NEWLINE = 10;
const MAX_LINE_BYTES = 2 * 1024 * 1024;
/** Of a chunk with more lines, only this many at each end are passed on, so that a flood cannot stall the run. */
const END_LINES = 5000;
/** Dropped from a line that is cut off, since its end may be half a secret, which masking would not recognise. */
const TORN_END_BYTES = 4096;

/** Splits output into lines, and cuts those that are too long to hold. */
export class LineSplitter implements Sink {
  readonly #onLine: (line: string) => void;
  #parts: Buffer[] = [];
  #bytes = 0;

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  write(chunk: Buffer): void {
    let start = 0;
    for (let count = 1, end = chunk.indexOf(NEWLINE); end >= 0; count++, end = chunk.indexOf(NEWLINE, start)) {
      this.#buffer(chunk.subarray(start, end));
      this.flush();
      start = 1 + (count === END_LINES ? newlineBeforeLastLines(chunk, end) : end);
    }
    this.#buffer(chunk.subarray(start));
  }

  skip(): void {
    const kept = Buffer.concat(this.#parts).subarray(0, -TORN_END_BYTES);
    [this.#parts, this.#bytes] = [[kept], kept.length];
    this.flush();
  }

  /** Passes on a last line that has no newline. */
  flush(): void {
    if (this.#bytes === 0) return;
    const line = Buffer.concat(this.#parts).toString();
    [this.#parts, this.#bytes] = [[], 0];
    this.#onLine(line.endsWith("\r") ? line.slice(0, -1) : line);
  }

  #buffer(part: Buffer): void {
    const kept = part.subarray(0, MAX_LINE_BYTES - this.#bytes);
    if (kept.length > 0) this.#parts.push(kept);
    this.#bytes += kept.length;
  }
}

function newlineBeforeLastLines(chunk: Buffer, earliest: number): number {
  let newline = chunk.length;
  for (let count = 0; count <= END_LINES && newline > earliest; count++) {
    newline = chunk.lastIndexOf(NEWLINE, newline - 1);
  }
  return newline;
}
