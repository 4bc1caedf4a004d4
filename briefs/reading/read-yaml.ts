import {
  constructFromEvents,
  EVENT_ID,
  type Event,
  FAILSAFE_SCHEMA,
  nullCoreTag,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from "js-yaml";
import { UserError } from "../common/user-error.js";
import { readText } from "./read-text.js";
import type { ParsedInput } from "./validate.js";
import { lineAt, offsetOf } from "./yaml-position.js";

// No numbers or booleans: `1.10` and `no` keep their text, and each field's schema reads its own.
const TEXT_ONLY = FAILSAFE_SCHEMA.withTags(nullCoreTag);

const QUOTING_FIX =
  'Check the indentation, and put quotes around text that holds ": " or starts with a symbol, and around globs with { } inside [ ].';
const JSON_FIX = "Check the commas, quotes and brackets there.";
const SYNTAX_FIXES: [reason: RegExp, fix: string][] = [
  [/^tab/, "Indent with spaces."],
  [/^duplicated/, "Keep one of the two. If a new item starts here, put a dash in front."],
  [/^null byte/, "Save it as UTF-8, not as UTF-16."],
  [/non-printable/, "Remove the control character from that line."],
  [/^nesting/, "Remove the extra levels."],
];

// Mistakes from pasting. The parser fails further on, with a reason that does not name them.
const PASTED_FIXES: [sign: RegExp, fix: string][] = [
  [/^```/m, "Remove the ``` lines, and any text outside them."],
  [/(^ *-?|:)\u00a0/m, "Replace the no-break spaces, which come with text copied from a web page, with plain ones."],
];

/** One YAML document, in which every scalar is text. A file with nothing in it is an empty mapping. */
export function readYaml(path: string): ParsedInput {
  return parseYaml(readText(path), path);
}

export function parseYaml(text: string, path: string): ParsedInput {
  const positionAt = (offset: number): string => `${path}:${lineAt(text, offset)}`;
  try {
    const events = parseEvents(text, {});
    refuseMisleadingYaml(text, events, positionAt);
    const [data = {}, another] = constructFromEvents(events, { source: text, schema: TEXT_ONLY }).filter(isFilled);
    if (another !== undefined) {
      const problem = `${path} holds more than one YAML document.`;
      throw new UserError({ code: "invalid-yaml", problem, fix: 'Remove the "---" line between them.' });
    }
    return { data: withoutNulls(data), positionOf: (valuePath) => positionAt(offsetOf(valuePath, text, events)) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const [language, usualFix] = /^\s*(\[\s*)?\{\s*"/.test(text) ? ["JSON", JSON_FIX] : ["YAML", QUOTING_FIX];
    throw new UserError({
      code: "invalid-yaml",
      problem: `${positionAt(error.mark?.position ?? 0)}: This is not valid ${language}: ${error.reason}.`,
      fix: fixFor(error.reason, SYNTAX_FIXES) ?? fixFor(text, PASTED_FIXES) ?? usualFix,
      cause: error,
    });
  }
}

function fixFor(evidence: string, fixes: [RegExp, string][]): string | undefined {
  return fixes.find(([sign]) => sign.test(evidence))?.[1];
}

/** Refuses valid YAML that would not mean what it seems to: an alias, or `#12` read as a comment. */
function refuseMisleadingYaml(text: string, events: Event[], positionAt: (offset: number) => string): void {
  const issueNumber = /[ \t]+(#\d+)/y;
  for (const event of events) {
    if (event.type === EVENT_ID.ALIAS) {
      throw new UserError({
        code: "yaml-alias",
        problem: `${positionAt(event.anchorStart)}: "*${text.slice(event.anchorStart, event.anchorEnd)}" is a YAML alias, and aliases are not supported.`,
        fix: "Write the value out. If it is a glob, put it in quotes.",
      });
    }
    if (event.type !== EVENT_ID.SCALAR || event.style !== SCALAR_STYLE.PLAIN || event.valueEnd === -1) continue;
    issueNumber.lastIndex = event.valueEnd;
    const lost = issueNumber.exec(text)?.[1];
    if (lost) {
      throw new UserError({
        code: "invalid-yaml",
        problem: `${positionAt(event.valueEnd)}: YAML reads "${lost}" as the start of a comment, which cuts the text short.`,
        fix: 'Put the text in quotes. If it is a comment, put a space after the "#".',
      });
    }
  }
}

function isFilled(value: unknown): boolean {
  return value !== null;
}

/** An empty value or item is as good as none. Its key stays, so that a misspelt one is still noticed. */
function withoutNulls(value: unknown): unknown {
  if (typeof value === "string") return value;
  if (value === null) return undefined;
  if (Array.isArray(value)) {
    const items = value.filter(isFilled).map(withoutNulls);
    // A lone dash under `verify` must not mean "no gates", as `[]` does.
    return items.length === 0 && value.length > 0 ? undefined : items;
  }
  return Object.fromEntries(Object.entries(value as object).map(([key, inner]) => [key, withoutNulls(inner)]));
}
