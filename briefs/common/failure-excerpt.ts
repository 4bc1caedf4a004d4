import { stripVTControlCharacters } from "node:util";
import { clip } from "./text.js";

const BUDGET = 6_000;
const TAIL_BUDGET = 2_000;
const LONGEST_LINE = 400;
const LINES_AFTER = 6;
const LINES_AFTER_FAILURE = 20;
/** How tools announce a failure. `SUSPICIOUS` also matches the names and the logs of tests that pass. */
const FAILURE = /^\s*(not ok\b|FAIL(ED)?\b|--- FAIL|Traceback|error(\[\w+\])?:|[✗✖×●])|\bpanicked at\b|\.\.\. FAILED$/;
const SUSPICIOUS =
  /\b(\w*errors?|fail(s|ed|ure|ing)?|not ok|panic(ked)?|assert\w*|traceback|exception|fatal)\b|[✗✖×●]/i;
const SUCCESS = /^\s*(ok\b|[✓✔√]|pass(ed)?\b|# Subtest:)|\.\.\. ok$|\bPASSED\b/i;

export function isSignOfFailure(line: string): boolean {
  return SUSPICIOUS.test(line) && !SUCCESS.test(line);
}

/** What a builder needs of a long output: the first signs of trouble, with what follows each, and the end. */
export function failureExcerpt(output: string): string {
  const lines = stripVTControlCharacters(output)
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => clip(line.slice(line.lastIndexOf("\r") + 1), LONGEST_LINE));
  if (lines.join("\n").length <= BUDGET) return lines.join("\n");

  const kept = new Set<number>();
  let size = 0;
  const keep = (at: number): void => {
    if (lines[at] === undefined || kept.has(at)) return;
    kept.add(at);
    size += lines[at].length + 1;
  };
  for (let at = lines.length - 1; at >= 0 && size < TAIL_BUDGET; at--) keep(at);
  const keepAround = (isSign: (line: string) => boolean, after: number): void => {
    for (const [at, line] of lines.entries()) {
      if (size >= BUDGET) return;
      if (isSign(line)) for (let near = at - 1; near <= at + after && size < BUDGET; near++) keep(near);
    }
  };
  keepAround((line) => FAILURE.test(line), LINES_AFTER_FAILURE);
  keepAround(isSignOfFailure, LINES_AFTER);
  return [...kept]
    .sort((a, b) => a - b)
    .map((at) => (at > 0 && !kept.has(at - 1) ? `[…]\n${lines[at]}` : lines[at]))
    .join("\n");
}
