import { readFileSync, statSync } from "node:fs";
import { UserError } from "../common/user-error.js";

const LARGEST_BYTES = 10_000_000;

type Fault = [problem: string, fix: string];

const MISSING: Fault = ["does not exist", "Check the path."];
const FAULTS: Record<string, Fault> = {
  ENOENT: MISSING,
  ENOTDIR: MISSING,
  ERR_ENCODING_INVALID_ENCODED_DATA: ["is not UTF-8 text", "Save it as UTF-8, not as UTF-16 or a legacy encoding."],
};

/** A plan's or a settings file's text, without its byte order mark. */
export function readText(path: string): string {
  const refusal = ([problem, fix]: Fault, cause?: unknown): UserError =>
    new UserError({ code: "unreadable-file", problem: `${path} ${problem}.`, fix, cause });
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw refusal(["is not a file", "Give the path of a file."]);
    if (stats.size > LARGEST_BYTES) throw refusal(["is larger than the limit of 10 MB", "Split it, or shorten it."]);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof UserError) throw error;
    const { code = "" } = error as NodeJS.ErrnoException;
    throw refusal(FAULTS[code] ?? [`cannot be read (${code})`, "Check the path and its permissions."], error);
  }
}
