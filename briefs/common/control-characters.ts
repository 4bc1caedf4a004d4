import { stripVTControlCharacters } from "node:util";

export const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from agents, gates and files cannot move the cursor, retitle the window or turn the reading order around. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, "");
}
