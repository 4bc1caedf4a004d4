import { UserError } from "./user-error.js";

/** The first few names, and how many more there are. */
export function listSome(names: string[], most = 8): string {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

export function firstLine(text: string): string {
  return text.trim().split("\n", 1)[0] ?? "";
}

/** A Markdown block that nothing in the text can close. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

export const LONGEST_WORDS = 200_000;

/** A goal or a message from the user, trimmed. */
export function checkWords(text: string, what: "goal" | "message"): string {
  const words = text.replaceAll("\r\n", "\n").trim();
  if (!words)
    throw new UserError({ code: "no-words", problem: `The ${what} is empty.`, fix: "Say what you want, in quotes." });
  if (words.length <= LONGEST_WORDS && !words.includes("\0")) return words;
  throw new UserError({
    code: "bad-words",
    problem: words.includes("\0")
      ? `The ${what} is not UTF-8 text.`
      : `The ${what} has ${words.length} characters, and the limit is ${LONGEST_WORDS}.`,
    fix: "Give it as plain text. Put long material in a file of the repository, and name that file.",
  });
}
