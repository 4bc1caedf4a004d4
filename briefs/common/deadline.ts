import { durationMs } from "./duration.js";

const CLOCK = /^(\d{1,2})(?::(\d\d))? ?([ap]m)?$/i;
const DATE_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;

/** The moment that `07:00` or `7am` (the next one), `8h` (from now) or `2027-01-03T07:00` means. */
export function deadlineOf(text: string, now: number): number | undefined {
  const [, hours, minutes, half] = CLOCK.exec(text) ?? [];
  if (hours && (minutes || half)) {
    const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hours);
    if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59) return undefined;
    const date = new Date(now);
    date.setHours(hour, Number(minutes ?? 0), 0, 0);
    if (date.getTime() <= now) date.setDate(date.getDate() + 1);
    return date.getTime();
  }
  const moment = DATE_TIME.test(text) ? Date.parse(text) : now + (durationMs(text) ?? Number.NaN);
  return Number.isNaN(moment) ? undefined : moment;
}
