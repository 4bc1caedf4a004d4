import { stripVTControlCharacters } from "node:util";

export const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/**
 * Removes control characters, so that foreign text cannot move the cursor, retitle the window or reverse the reading
 * order.
 */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, "");
}
