import type { Mask } from "../../runners/runner.js";
import { SHORTEST_SECRET } from "../../runners/secret-values.js";

const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g;

export function passwordsIn(urls: string): string[] {
  return urls.match(URL_PASSWORD) ?? [];
}

export function masker(secrets: string[]): Mask {
  // A value of several lines, such as a key, is logged a line at a time.
  const lines = secrets.flatMap((secret) => secret.split(/\r?\n/));
  // A driver's error may name the password without its URL.
  const passwords = lines.flatMap(passwordsIn);
  const parts = [...lines, ...passwords].filter(({ length }) => length >= SHORTEST_SECRET);
  const longestFirst = [...new Set(parts)].sort((a, b) => b.length - a.length);
  return (text) =>
    longestFirst.reduce((masked, secret) => masked.replaceAll(secret, "***"), text).replace(URL_PASSWORD, "***");
}

/** Masks every string in JSON data. */
export function maskData<Data>(mask: Mask, data: Data): Data {
  if (data === undefined) return data;
  return JSON.parse(JSON.stringify(data), (_, value: unknown) => (typeof value === "string" ? mask(value) : value));
}
