import type { Mask } from "../../../runners/runner.js";
import { passwordsIn, SHORTEST_SECRET, withoutUrlPasswords } from "./secret-values.js";

export function masker(secrets: string[]): Mask {
  const replace = replacer(secrets);
  return (text) => withoutUrlPasswords(replace(text));
}

/** Masks these secrets and nothing else. */
export function replacer(secrets: string[]): Mask {
  // A value of several lines, such as a key, is logged a line at a time, and a driver's error may name a password
  // without its URL.
  const parts = secrets
    .flatMap((secret) => [...secret.split(/\r?\n/), ...passwordsIn(secret)])
    .filter(({ length }) => length >= SHORTEST_SECRET);
  const longestFirst = [...new Set([...secrets, ...parts])].filter(Boolean).sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
}

/** Masks every string in JSON data. */
export function maskData<Data>(mask: Mask, data: Data): Data {
  if (data === undefined) return data;
  return JSON.parse(JSON.stringify(data), (_, value: unknown) => (typeof value === "string" ? mask(value) : value));
}
