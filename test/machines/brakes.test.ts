import { expect, test } from "vitest";
import { deadlineOf } from "../../briefs/common/deadline.js";
import type { LineSpec } from "../../briefs/plans/plan.js";
import type { Settings } from "../../briefs/settings/settings.js";
import { brakeOn, type Conditions, endsInTime, nextPause, type Pause, runnersFor } from "../../machines/brakes.js";
import { type Line, newLine } from "../../machines/line.js";
import { advance } from "../../machines/line-machine.js";

const HOUR = 3_600_000;
const outage = { kind: "outage", message: "Down" } as const;
const limit = (retryAt?: number) => ({ kind: "limit", message: "Spent", retryAt }) as const;
const pausedUntil = (until?: number): Pause => ({ kind: "limit", message: "Spent", strikes: 1, until });
const spec = {} as LineSpec;
const settings = { runner: ["cheap", "strong"], fallback: ["spare"], budgetUsd: 10 } as Settings;
const conditions = (more: Partial<Conditions> = {}): Conditions => ({
  settings,
  pauses: {},
  now: 100,
  spentUsd: 0,
  ...more,
});

test("pauses in a row grow to half an hour", () => {
  let pause: Pause | undefined;
  const waits = Array.from({ length: 6 }, () => {
    const now = pause?.until ?? 0;
    pause = nextPause(pause, outage, now);
    return (pause.until - now) / 1000;
  });
  expect(waits).toEqual([2, 15, 60, 600, 1800, 1800]);
});

test("sessions that fail together are one strike", () => {
  expect(nextPause(nextPause(undefined, outage, 0), outage, 1).strikes).toBe(1);
});

test("a stated reset is kept, and one that is past is a short wait", () => {
  expect([limit(HOUR), limit(-180_000)].map((trouble) => nextPause(undefined, trouble, 0).until)).toEqual([
    HOUR,
    2_000,
  ]);
});

test.each([limit(HOUR), { kind: "login", message: "Expired" } as const])(
  "an outage neither shortens nor renames a $kind",
  (trouble) => {
    const pause = nextPause(undefined, trouble, 0);
    expect(nextPause(pause, outage, 1)).toEqual(pause);
  },
);

test("each attempt has its runner, the last serves the rest, and a review goes to the reviewer", () => {
  const at = (state: Line["state"], build: number, more = {}) =>
    runnersFor({ ...settings, ...more }, spec, { ...newLine(), state, used: { build, repair: 0 } });
  expect([
    at("waiting", 0),
    at("build", 1),
    at("waiting", 1),
    at("waiting", 5),
    at("review", 1),
    at("review", 1, { reviewer: "judge" }),
  ]).toEqual(["cheap", "cheap", "strong", "strong", "cheap", "judge"].map((name) => [name, "spare"]));
});

test.each<[Partial<Conditions>, object | undefined]>([
  [{ spentUsd: 9.99, deadline: 101 }, undefined],
  [{ spentUsd: 10 }, { for: "budget", usd: 10 }],
  [{ spentUsd: 1e6, settings: { ...settings, budgetUsd: null } }, undefined],
  [{ deadline: 100 }, { for: "deadline", at: 100 }],
  [{ lowDisk: "/slots" }, { for: "disk", folder: "/slots" }],
  [{ pauses: { cheap: pausedUntil(200) } }, undefined],
  [{ pauses: { cheap: pausedUntil(100), spare: pausedUntil() } }, undefined],
  [
    { pauses: { cheap: pausedUntil(), spare: pausedUntil(200) } },
    { for: "runner", runner: "spare", pause: pausedUntil(200) },
  ],
])("brake %#", (more, brake) => {
  expect(brakeOn(conditions(more), spec, newLine())).toEqual(brake);
});

test("a run stays up only for a pause that ends within 12 hours and before the deadline", () => {
  expect([HOUR, 13 * HOUR, undefined].map((until) => endsInTime(pausedUntil(until), conditions()))).toEqual([
    true,
    false,
    false,
  ]);
  expect(endsInTime(pausedUntil(HOUR), conditions({ deadline: HOUR }))).toBe(false);
});

test.each([
  ["five outages", true, 1000, 5],
  ["12 hours of a limit with no stated end", false, HOUR / 2, 24],
])("after %s a line is blocked and lets go, with no attempt used", (_, isCounted, waitMs, retries) => {
  let line = newLine();
  let sessions = 0;
  for (; line.state === "waiting" && sessions < 100; sessions++) {
    const stall = { runner: "cheap", reason: "Down", at: sessions * waitMs, until: (sessions + 1) * waitMs, isCounted };
    line = advance(line, { type: "start" }, 3);
    line = advance(line, { type: "briefed", attempt: { baseline: "", ref: "", conflicts: [] } }, 3);
    line = advance(line, { type: "stalled", stall }, 3);
  }
  expect([sessions - 1, line]).toMatchObject([retries, { state: "blocked", holding: false, used: { build: 0 } }]);
});

test.each([
  ["07:00", new Date(2027, 0, 3, 7)],
  ["11:30pm", new Date(2027, 0, 2, 23, 30)],
  ["12am", new Date(2027, 0, 3, 0)],
  ["8h", new Date(2027, 0, 3, 7)],
  ["2027-01-05T06:00", new Date(2027, 0, 5, 6)],
  ...["24:00", "7:60", "13pm", "7", "soon", "2027-13-01T07:00"].map((text) => [text, undefined] as [string, undefined]),
])("at 23:00, until %s is %s", (text, moment) => {
  expect(deadlineOf(text, new Date(2027, 0, 2, 23).getTime())).toBe(moment?.getTime());
});
