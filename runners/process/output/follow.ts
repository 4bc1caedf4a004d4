import { closeSync, fstatSync, ftruncateSync, openSync, readSync } from "node:fs";

const BUSY_POLL_MS = 20;
const QUIET_POLL_MS = 100;
/** Of a larger backlog, only this much of each end is read. */
const END_BYTES = 2 * 1024 * 1024;
const LAST_READ_BYTES = 128 * 1024;
const MAX_FILE_BYTES = 32 * 1024 * 1024;

export interface Sink {
  write(chunk: Buffer): void;
  /** Says that this many bytes were left out at this point. */
  skip(bytes: number): void;
}

/**
 * Creates a file and passes on what others append to it, at a bounded cost however fast they write.
 * Returns the function that reads the rest and stops. It throws whatever reading or the sink threw meanwhile.
 */
export function follow(path: string, sink: Sink): () => void {
  const file = openSync(path, "w+");
  let position = 0;
  let failure: { error: unknown } | undefined;

  const read = (start: number, end: number): Buffer => {
    const buffer = Buffer.allocUnsafe(end - start);
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, start));
  };

  /** A write between the last read and the truncation is lost, so that read is kept short. */
  const empty = (): { skipped: number; bytes: Buffer } => {
    const { size } = fstatSync(file);
    const start = Math.min(size, Math.max(position, size - LAST_READ_BYTES));
    const last = { skipped: Math.max(0, start - position), bytes: read(start, size + LAST_READ_BYTES) };
    ftruncateSync(file);
    position = 0;
    return last;
  };

  const catchUp = (): boolean => {
    const { size } = fstatSync(file);
    // `echo >/dev/stderr` reopens the file, and empties it.
    if (size < position) position = 0;
    if (size === position) return false;
    const headEnd = Math.min(size, position + END_BYTES);
    const tailStart = Math.max(headEnd, size - END_BYTES);
    const [head, tail] = [read(position, headEnd), read(tailStart, size)];
    position = size;
    const last = size > MAX_FILE_BYTES ? empty() : undefined;
    sink.write(head);
    if (tailStart > headEnd) sink.skip(tailStart - headEnd);
    if (tail.length > 0) sink.write(tail);
    if (last?.skipped) sink.skip(last.skipped);
    if (last?.bytes.length) sink.write(last.bytes);
    return true;
  };

  const poll = (): void => {
    let isBusy = false;
    try {
      isBusy = catchUp();
    } catch (error) {
      failure ??= { error };
    }
    timer = setTimeout(poll, isBusy ? BUSY_POLL_MS : QUIET_POLL_MS);
  };
  let timer = setTimeout(poll, BUSY_POLL_MS);

  return () => {
    clearTimeout(timer);
    try {
      if (failure) throw failure.error;
      catchUp();
    } finally {
      closeSync(file);
    }
  };
}
