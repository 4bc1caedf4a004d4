import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { afterAwake } from "../../runners/process/awake-timer.js";
import { follow } from "../../runners/process/output/follow.js";
import { LineSplitter } from "../../runners/process/output/line-splitter.js";
import { tempFolder } from "../support/temp-repo.js";

afterEach(() => vi.useRealTimers());

function collect() {
  const seen: string[] = [];
  return { seen, lines: new LineSplitter((line) => seen.push(line)) };
}

test("lines come out the same wherever the chunks break", () => {
  const line = fc.string({ unit: "grapheme", minLength: 1 });
  fc.assert(
    fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (written, size) => {
      const { seen, lines } = collect();
      const bytes = Buffer.from(written.join("\n"));
      for (let start = 0; start < bytes.length; start += size) lines.write(bytes.subarray(start, start + size));
      lines.flush();
      expect(seen).toEqual(written);
    }),
  );
});

test("of a burst of lines, both ends are kept", () => {
  const { seen, lines } = collect();
  lines.write(Buffer.from(Array.from({ length: 100_000 }, (_, index) => `${index}\n`).join("")));
  expect([seen.length, seen[0], seen.at(-1)]).toEqual([10_000, "0", "99999"]);
});

test("a flooded file is emptied, and what comes before and after the flood is still read", () => {
  vi.useFakeTimers();
  const path = join(tempFolder(), "output");
  const { seen, lines } = collect();
  const stop = follow(path, lines);

  appendFileSync(path, `before\n${"x".repeat(40_000_000)}\nafter\n`);
  vi.advanceTimersToNextTimer();
  expect(statSync(path).size).toBe(0);
  appendFileSync(path, "last\n");
  stop();

  expect(seen.filter((line) => !line.startsWith("x"))).toEqual(["before", "after", "last"]);
  expect(seen.join("").length).toBeLessThan(5_000_000);
});

test("an hour's sleep counts as a second of a time limit", () => {
  // After a sleep, the timer that was pending fires once, late.
  const pending: (() => void)[] = [];
  const ticks = vi.spyOn(globalThis, "setTimeout").mockImplementation(((callback, _ms, ...args) => {
    pending.push(() => callback(...args));
  }) as typeof setTimeout);
  const expired = vi.fn();
  afterAwake(3000, expired);
  vi.setSystemTime(Date.now() + 3_600_000);

  const calls = [1, 2, 3].map(() => {
    pending.shift()();
    return expired.mock.calls.length;
  });
  ticks.mockRestore();

  expect(calls).toEqual([0, 0, 1]);
});
