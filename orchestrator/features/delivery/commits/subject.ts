import { clip, firstLine } from "../../../../briefs/common/text.js";
import { type ConventionalRules, DEFAULT_RULES } from "./commitlint.js";

const CONVENTIONAL = /^([a-z]+)((?:\([^)]+\))?!?): +(?=\S)/;

const TYPES: [RegExp, string][] = [
  [/^(fix|repair|correct|prevent|stop|avoid)\b/i, "fix"],
  [/^(document|docs?)\b|\b(readme|documentation|docs)$/i, "docs"],
  [/^(test|cover)\b|^(add|write) (\w+ )?tests?\b/i, "test"],
  [/^(refactor|rename|move|extract|simplify|split|clean)\b/i, "refactor"],
  [/^(bump|upgrade|remove|delete|merge)\b/i, "chore"],
];

/** How a repository words its commits. */
export interface MessageStyle {
  /** Set where commits are conventional. */
  rules?: ConventionalRules | undefined;
  firstLetter?: "lower" | "upper" | undefined;
}

/** A repository's style: commitlint's `configured` rules or, failing those, what most of the latest `subjects` do. */
export function messageStyle(subjects: string[], configured: ConventionalRules | undefined): MessageStyle {
  const isHabit = (pattern: RegExp): boolean =>
    subjects.filter((subject) => pattern.test(subject)).length > subjects.length / 2;
  const used = subjects.flatMap((subject) => CONVENTIONAL.exec(subject)?.[1] ?? []);
  const habitual = isHabit(CONVENTIONAL) ? { ...DEFAULT_RULES, types: [...DEFAULT_RULES.types, ...used] } : undefined;
  return {
    rules: configured ?? habitual,
    firstLetter: isHabit(/^\p{Ll}/u) ? "lower" : isHabit(/^\p{Lu}/u) ? "upper" : undefined,
  };
}

export function subjectFor(title: string, { rules, firstLetter }: MessageStyle, { isUndo = false } = {}): string {
  const text = firstLine(title).replace(/[.\s]+$/, "") || "Update";
  if (rules) return clip(conventional(text, rules.types, isUndo), rules.longestSubject);
  const subject = firstLetter ? withFirstLetter(text, firstLetter) : text;
  return clip(isUndo ? `Revert "${subject}"` : subject, DEFAULT_RULES.longestSubject);
}

function conventional(text: string, types: string[], isUndo: boolean): string {
  const [prefix = "", given = "", scope = ""] = new RegExp(CONVENTIONAL, "i").exec(text) ?? [];
  const hasType = types.includes(given.toLowerCase());
  const wanted = isUndo ? "revert" : hasType ? given.toLowerCase() : TYPES.find(([words]) => words.test(text))?.[1];
  const type = [wanted, isUndo ? "chore" : "feat", "feat"].find((each) => each && types.includes(each)) ?? types[0];
  // commitlint refuses a capital at the start, except in a quoted name.
  const description = withFirstLetter(hasType ? text.slice(prefix.length) : text, "lower").replace(
    /^[\p{Lu}\p{Lt}][^\s:,`]*/u,
    "`$&`",
  );
  return `${type}${hasType ? scope : ""}: ${isUndo && type !== "revert" ? "revert " : ""}${description}`;
}

/** A word such as README or iOS keeps its letters. */
function withFirstLetter(text: string, letterCase: "lower" | "upper"): string {
  return text.replace(/^\p{L}(?=[\p{Ll}'-]*[:,]?(\s|$))/u, (letter) =>
    letterCase === "lower" ? letter.toLowerCase() : letter.toUpperCase(),
  );
}
