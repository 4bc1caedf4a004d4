import { closeSync, constants, lstatSync, openSync, readSync } from "node:fs";
import { isRecord } from "../../briefs/common/is-record.js";
import { parseJson } from "../../briefs/common/parse-json.js";
import { oneLine } from "../process/output/shorten.js";
import type { Mask, SessionOutcome } from "../runner.js";

export type HandedIn = Pick<SessionOutcome, "result" | "resultError">;

const MAX_RESULT_BYTES = 1024 * 1024;
const FENCE = /^ {0,3}```+[^`\n]*$/m;

export function readResultFile(path: string, mask: Mask = String): HandedIn {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return {};
    if (!stats.isFile()) return { resultError: "The result is not a regular file." };
    if (stats.size > MAX_RESULT_BYTES) return { resultError: "The result is larger than 1 MiB." };
    const text = readStart(path, stats.size).trim();
    if (!text) return {};
    const result = parseJson(text);
    // A syntax error quotes a few characters of the text, so it must come from the masked one.
    return { result: result === undefined ? JSON.parse(mask(text)) : result };
  } catch (error) {
    const problem = error instanceof SyntaxError ? "is not JSON" : "cannot be read";
    return { resultError: `The result ${problem}: ${oneLine((error as Error).message)}` };
  }
}

/** Reads a file's first bytes. It cannot block or overflow, even if the file was swapped since it was checked. */
function readStart(path: string, bytes: number): string {
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const buffer = Buffer.allocUnsafe(bytes);
    return buffer.toString("utf8", 0, readSync(file, buffer));
  } finally {
    closeSync(file);
  }
}

/** A final message counts when it is one JSON object: bare, or in its only code fence with no other beside it. */
export function readAnswer(message: string | undefined): HandedIn {
  if (!message) return {};
  const result = parseObject(message) ?? parseOnlyFence(message);
  return result ? { result } : { resultError: "The final message is not one JSON object." };
}

function parseOnlyFence(message: string): object | undefined {
  const [before, inside = "", after, ...more] = message.split(FENCE);
  if (after === undefined || more.length > 0 || /\{\s*"/.test(`${before}${after}`)) return undefined;
  return parseObject(inside);
}

function parseObject(text: string): object | undefined {
  const value = parseJson(text);
  return isRecord(value) ? value : undefined;
}
