/** A command that acts on one run, such as `tell LINE "TEXT"`. */
export interface Command {
  verb:
    | "run"
    | "status"
    | "show"
    | "diff"
    | "tell"
    | "retry"
    | "drop"
    | "approve"
    | "claim"
    | "release"
    | "deliver"
    | "undo";
  args: string[];
}

/** Text with commands in it. Only the asker knows whether they need `--run`, so they are spelled out last. */
export type Advice = (string | Command)[];

export function command(verb: Command["verb"], ...args: string[]): Command {
  return { verb, args };
}

/** A template tag. */
export function advice(texts: TemplateStringsArray, ...commands: Command[]): Advice {
  return texts.flatMap((text, at) => [text, ...commands.slice(at, at + 1)]);
}

/** `selector` is what a command needs in order to mean its run, such as ` --run ID`. */
export function commandText({ verb, args }: Command, selector = ""): string {
  return [`autobuild${selector}`, verb, ...args].join(" ");
}

export function adviceText(parts: Advice, selector = ""): string {
  return parts.map((part) => (typeof part === "string" ? part : commandText(part, selector))).join("");
}
