import MarkdownIt, { type StateBlock, type Token } from "markdown-it";
import { UserError } from "../common/user-error.js";

const DEEPEST = 100;

// Blocks only, and with HTML off: a `<details>` tag would swallow the list below it.
const parser = new MarkdownIt({ html: false, maxNesting: DEEPEST }).disable(["inline", "reference", "table"]);
parser.block.ruler.before("fence", "comment", comment, { alt: ["paragraph", "blockquote"] });

/** The parser's block tokens, and one of type `comment` for each HTML comment that starts a row. */
export function blocksOf(rows: string[], path: string): Token[] {
  const tokens = parser.parse(`${rows.join("\n")}\n`, {});
  // Past its nesting limit, the parser silently skips the rest of the file.
  const tooDeep = tokens.find(({ level, map }) => map && level >= DEEPEST - 1);
  if (!tooDeep) return tokens;
  throw new UserError({
    code: "invalid-markdown",
    problem: `${path}:${(tooDeep.map?.[0] ?? 0) + 1}: This is nested too deeply.`,
    fix: "Remove the extra levels.",
  });
}

function comment(state: StateBlock, start: number, end: number, isLookingAhead: boolean): boolean {
  const rowAt = (row: number): string =>
    state.src.slice((state.bMarks[row] ?? 0) + (state.tShift[row] ?? 0), state.eMarks[row]);
  const first = rowAt(start);
  // A row that goes on after its comment is text.
  if (!first.startsWith("<!--") || (first.includes("-->") && !first.trimEnd().endsWith("-->"))) return false;
  if (isLookingAhead) return true;
  let last = start;
  while (last < end - 1 && !rowAt(last).includes("-->")) last++;
  state.line = last + 1;
  state.push("comment", "", 0).map = [start, state.line];
  return true;
}
