import picocolors from "picocolors";
import { CONTROLS, plain } from "../../briefs/common/control-characters.js";

export { plain };

export type Colours = ReturnType<typeof picocolors.createColors>;

export function isInteractive(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== "dumb";
}

export function paint(stream: NodeJS.WriteStream = process.stdout): Colours {
  return picocolors.createColors(isInteractive(stream) && !process.env.NO_COLOR);
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, " ").trim();
}

export function print(...rows: string[]): void {
  if (rows.length > 0) process.stdout.write(`${rows.join("\n")}\n`);
}

export function printJson(data: unknown): void {
  print(
    JSON.stringify(data).replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

/** Ctrl-C at a question, where it arrives as a key and not as a signal. */
export class Interrupted extends Error {}
