const QUOTED = String.raw`'[^']*'|"(?:\\.|[^"\\])*"|\$\([^)]*\)|\\.`;
// Shell parsers give back words without their quotes, and a permission rule must match the text as it is typed.
const COMMAND = new RegExp(String.raw`(?:${QUOTED}|[<>]&|&>|[^;&|()\n])+`, "gs");
const BEFORE_REDIRECTION = new RegExp(String.raw`^(?:${QUOTED}|(?!\s\d[<>]|&>)[^<>])*`, "s");
const KEYWORDS = /^((if|then|elif|else|fi|while|until|do|done|[!{}])(\s+|$))+|^(for\s|#).*/s;

/** The commands that a line of shell is made of, each as written, less its redirections. */
export function simpleCommands(shell: string): string[] {
  return (shell.replace(/\s*\\\r?\n\s*/g, " ").match(COMMAND) ?? [])
    .map((command) => (BEFORE_REDIRECTION.exec(command)?.[0] ?? "").trim().replace(KEYWORDS, ""))
    .filter(Boolean);
}
