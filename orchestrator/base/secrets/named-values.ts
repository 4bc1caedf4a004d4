import { LOCAL_URL, type Secret } from "./scan.js";
import { isSettingName, looksRandom, passwordsIn, SHORTEST_SECRET, secretsOf } from "./secret-values.js";

export interface NamedValue {
  name: string;
  value: string;
  /** Files are copied for the credentials in them, so there a value can be a secret under any name. */
  source: "environment" | "copy";
}

/** Numbers, words, paths, hosts and addresses: settings that code has reason to repeat. */
const ORDINARY = /^([A-Za-z_./ -]+\d{0,2}|[\d.:]+|\w+:\/\/[^?]*|[\w.+-]+@[\w.-]+|[a-z\d-]+(\.[a-z\d-]+)+(:\d+)?)$/;
/** One part of a name such as `gpt-4o-mini`. */
const SLUG_PART = /^([a-z]+|\d+|[a-z\d]{0,4})$/i;

export function environmentValues(): NamedValue[] {
  return Object.entries(process.env).map(([name, value = ""]) => ({ name, value, source: "environment" }));
}

/** The parts of a value that send a line back if its change holds them. */
export function secretsToGuard(named: NamedValue): Secret[] {
  const { name, value, source } = named;
  // A plain password for a service on the same machine is a project's convention, which its files repeat.
  const isConvention = LOCAL_URL.test(value) && !passwordsIn(value).some(looksRandom);
  const parts = isConvention ? [] : [...secretsOf(name, value), ...(isUnnamedKey(named) ? [value] : [])];
  const origin = source === "copy" ? `${name}, from a copied file` : `the value of $${name}`;
  return [...new Set(parts)].map((part) => ({ name: origin, value: part }));
}

/**
 * What logs must not show of a value. That is more than `secretsToGuard` gives, since masking too much blocks no line.
 */
export function valuesToMask(named: NamedValue): string[] {
  const { name, value } = named;
  return [...secretsOf(name, value), ...(isUnnamedKey(named) || isPossibleSecret(named) ? [value] : [])];
}

function isUnnamedKey(named: NamedValue): boolean {
  const { value } = named;
  const isLikePassword = /^(?=.*\d)(?=.*[a-z])(?=.*[!@#$%^&*])\S+$/i.test(value) && !value.includes("://");
  return mayBeSecret(named) && (looksRandom(value) || (isLikePassword && isPossibleSecret(named)));
}

function isPossibleSecret(named: NamedValue): boolean {
  return mayBeSecret(named) && !isOrdinary(named.value);
}

function mayBeSecret({ name, value, source }: NamedValue): boolean {
  // The path of an address can be a key, as a webhook's is.
  const hasKeyInPath = looksRandom(/^\w+:\/\/[^/]*(.*)/.exec(value)?.[1] ?? "");
  return source === "copy" && value.length >= SHORTEST_SECRET && (hasKeyInPath || !isSettingName(name));
}

function isOrdinary(value: string): boolean {
  return ORDINARY.test(value) || value.split(/[-_./:, ]/).every((part) => SLUG_PART.test(part));
}
