import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { findCopies } from "../git/ignored-files.js";
import type { Repository } from "../git/repository.js";
import type { NamedValue } from "./named-values.js";

const LARGEST_FILE = 256 * 1024;
const MOST_ENTRIES = 32;

/** A JSON member, or a registry's token in `.npmrc`. */
const PAIR = /"([^"\n]+)"\s*:\s*"([^"\n]+)"|:(_\w+)=(\S+)/g;

/** The values in the files that `copy` brings into slots. */
export function copiedValues(checkout: string, copies: string[]): NamedValue[] {
  return copies
    .flatMap((path) => filesAt(join(checkout, path)) ?? [])
    .flatMap((file) => valuesIn(readFileSync(file, "utf8")))
    .map((named) => ({ ...named, source: "copy" }));
}

/** The same, for the patterns of a `copy` setting. */
export async function valuesToCopy(repo: Repository, patterns: string[]): Promise<NamedValue[]> {
  return copiedValues(repo.root, await findCopies(repo, patterns));
}

/** The small files at a path. A folder with many entries holds dependencies or data, and gives nothing. */
function filesAt(path: string, budget = { entries: MOST_ENTRIES }): string[] | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() && stats.size <= LARGEST_FILE ? [path] : [];
  const names = readdirSync(path);
  budget.entries -= names.length;
  const files = names.flatMap((name) => (budget.entries >= 0 && filesAt(join(path, name), budget)) || []);
  return budget.entries >= 0 ? files : undefined;
}

function valuesIn(text: string): Omit<NamedValue, "source">[] {
  const whole = [{ name: "private key", value: text.replace(/^-----.*$/gm, "").trim() }];
  if (text.trimStart().startsWith("-----BEGIN")) return whole;
  const named = [
    ...Object.entries(parse(text)).map(([name, value]) => ({ name, value })),
    ...[...text.matchAll(PAIR)].map((pair) => ({ name: pair[1] ?? pair[3] ?? "", value: pair[2] ?? pair[4] ?? "" })),
  ];
  return named.length > 0 || /\s/.test(text.trim()) ? named : whole;
}
