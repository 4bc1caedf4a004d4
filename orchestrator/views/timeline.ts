import type { LineEvent, LineState } from "../../machines/line.js";
import type { RunEvent, SessionRecord } from "../base/ledger/records.js";

export type Activity = "building" | "gates" | "review" | "limits" | "waiting";

/** In epoch milliseconds. */
export interface Period {
  from: number;
  to: number;
}

export interface Span extends Period {
  activity: Activity;
}

export interface Timeline {
  /** When a controller was driving the run. No span lies outside these. */
  driven: Period[];
  /** Each line's spans are in order, and do not overlap. */
  lines: { id: string; spans: Span[] }[];
}

export interface History {
  lines: string[];
  /** All of the run's, in order. */
  events: RunEvent[];
  sessions: SessionRecord[];
  /** Set while a controller is live. */
  now?: number | undefined;
}

/** What a line does from `at` until its next mark. Past `until`, it only waits. */
interface Mark {
  at: number;
  activity: Activity | undefined;
  until?: number | undefined;
}

const ACTIVITY: Record<LineState, Activity | undefined> = {
  waiting: "waiting",
  brief: "building",
  spawned: "building",
  build: "building",
  verify: "gates",
  // Until a reviewer's session starts.
  review: "waiting",
  landing: "gates",
  claimed: "waiting",
  blocked: "waiting",
  merged: undefined,
  failed: undefined,
  dropped: undefined,
};

/** The events that show a controller at work. Others may come from a request, or from recovery long after a kill. */
const SIGNS_OF_DRIVING = new Set<LineEvent["type"]>([
  "start",
  "briefed",
  "launched",
  "stalled",
  "verified",
  "faulted",
  "reviewed",
  "garbled",
  "landed",
  "bounced",
]);

/** Where each line's time went. */
export function timelineOf(history: History): Timeline {
  const driven = drivenPeriods(history);
  const marks = new Map(history.lines.map((id): [string, Mark[]] => [id, [{ at: 0, activity: "waiting" }]]));
  const reviews = history.sessions.filter(({ role }) => role === "review");
  // Within one millisecond, a session ends before its line moves on, and the next starts after.
  for (const { line, endedAt, ending } of reviews) {
    // The time after a verdict counts as gates, since the mutations are tried then.
    if (endedAt) marks.get(line)?.push({ at: endedAt, activity: ending === "finished" ? "gates" : "waiting" });
  }
  for (const change of history.events) {
    if (change.type !== "line") continue;
    const { at, line, from, state, event } = change;
    if (event.type === "stalled" && state !== "blocked")
      marks.get(line)?.push({ at, activity: "limits", until: event.stall.until });
    else if (state !== from || event.type === "garbled") marks.get(line)?.push({ at, activity: ACTIVITY[state] });
  }
  for (const { line, startedAt } of reviews) {
    const until = driven.findLast(({ from }) => from <= startedAt)?.to;
    marks.get(line)?.push({ at: startedAt, activity: "review", until });
  }
  return { driven, lines: [...marks].map(([id, own]) => ({ id, spans: spansOf(own, driven) })) };
}

/** A kill leaves no record, so each period ends with the controller's last sign of life. */
function drivenPeriods({ events, sessions, now }: History): Period[] {
  const periods = events.flatMap(({ type, at }) => (type === "started" ? { from: at, to: at } : []));
  const signs = [...events.filter(isSignOfDriving).map(({ at }) => at), ...sessions.map(({ startedAt }) => startedAt)];
  for (const at of now === undefined ? signs : [...signs, now]) {
    const period = periods.findLast(({ from }) => from <= at);
    if (period) period.to = Math.max(period.to, at);
  }
  return periods;
}

function isSignOfDriving(event: RunEvent): boolean {
  if (event.type === "line") return SIGNS_OF_DRIVING.has(event.event.type);
  return event.type === "spent" || event.type === "stopped" || (event.type === "notice" && event.level === "pause");
}

function spansOf(marks: Mark[], driven: Period[]): Span[] {
  const spans: Span[] = [];
  const add = (activity: Activity, start: number, end: number): void => {
    for (const period of driven) {
      const [from, to] = [Math.max(start, period.from), Math.min(end, period.to)];
      if (from >= to) continue;
      const last = spans.at(-1);
      if (last?.activity === activity && last.to === from) last.to = to;
      else spans.push({ activity, from, to });
    }
  };
  const ordered = marks.toSorted((a, b) => a.at - b.at);
  for (const [index, { at, activity, until = Number.POSITIVE_INFINITY }] of ordered.entries()) {
    if (!activity) continue;
    const next = ordered[index + 1]?.at ?? Number.POSITIVE_INFINITY;
    add(activity, at, Math.min(until, next));
    add("waiting", Math.max(at, until), next);
  }
  return spans;
}

/** The time that the periods cover. Where they overlap, it counts once. */
export function coveredMs(periods: Period[]): number {
  let [total, end] = [0, 0];
  for (const { from, to } of periods.toSorted((a, b) => a.from - b.from)) {
    total += Math.max(0, to - Math.max(from, end));
    end = Math.max(end, to);
  }
  return total;
}
