import parse from "parse-duration";

const PART = /\d+(?:\.\d+)? *[a-z]+ */gi;
// A timer set for longer than 2^31 ms fires at once.
const LONGEST_MS = 24 * 24 * 60 * 60 * 1000;

/** Milliseconds in `90s` or `1h 30m`. Unset where it would take a guess: `60`, `1,5h`, an unknown unit. */
export function durationMs(text: string): number | undefined {
  const parts = text.match(PART) ?? [];
  if (parts.join("") !== text) return undefined;
  const total = parts.reduce((sum, part) => sum + (parse(part) ?? Number.NaN), 0);
  return total >= 1 && total <= LONGEST_MS ? Math.round(total) : undefined;
}
