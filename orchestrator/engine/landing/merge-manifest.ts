import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../../briefs/common/is-record.js";

type Table = Record<string, unknown>;

const CONFLICT = Symbol("conflict");

/**
 * Merges three versions of a package.json by key, since neighbouring dependencies conflict as text.
 * Undefined if one key was changed two ways, or a side is not JSON.
 */
export function mergeManifest(base: string, ours: string, theirs: string): string | undefined {
  let sides: unknown[];
  try {
    sides = [base, ours, theirs].map((text) => JSON.parse(text));
  } catch {
    return undefined;
  }
  const merged = mergeValue("", sides[0], sides[1], sides[2]);
  if (merged === CONFLICT) return undefined;
  const text = JSON.stringify(merged, null, /^[ \t]+(?=")/m.exec(ours)?.[0]) + (ours.endsWith("\n") ? "\n" : "");
  return ours.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

function mergeValue(name: string, base: unknown, ours: unknown, theirs: unknown): unknown {
  if (isSame(ours, theirs) || isSame(base, theirs)) return ours;
  if (isSame(base, ours)) return theirs;
  // Elsewhere, as in `exports`, the order of keys has a meaning that a merge by key cannot know.
  const isByKey = name === "" || name === "scripts" || /dependencies$/i.test(name);
  const original = base ?? {};
  if (!isByKey || !isRecord(original) || !isRecord(ours) || !isRecord(theirs)) return CONFLICT;

  const keys = [...new Set([...Object.keys(ours), ...Object.keys(theirs)])];
  if (/dependencies$/i.test(name) && isSorted(ours) && isSorted(theirs)) keys.sort(byName);
  const entries = keys.map((key) => [key, mergeValue(key, own(original, key), own(ours, key), own(theirs, key))]);
  return entries.some(([, value]) => value === CONFLICT) ? CONFLICT : Object.fromEntries(entries);
}

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function own(table: Table, key: string): unknown {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

function byName(a: string, b: string): number {
  return a.localeCompare(b, "en");
}

function isSorted(table: Table): boolean {
  return isDeepStrictEqual(Object.keys(table), Object.keys(table).sort(byName));
}
