import { lstat, readdir } from "node:fs/promises";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { watchIdle } from "../../runners/session/idle.js";
import { play, recorded } from "./play.js";
import { runScript } from "./support.js";

vi.mock("node:fs/promises", { spy: true });
afterEach(() => {
  vi.useRealTimers();
  vi.resetAllMocks();
});

test("a silent runner is ended as idle", async () => {
  expect((await runScript("sleep 600", { idleMs: 100 })).outcome.ending).toBe("idle");
});

test.each(["claude", "codex", "gemini"])("%s is idle once its tools have ended", async (cli) => {
  const { outcome } = await play(cli, recorded(`${cli}-build`).replace(/.*\n$/, ""), "sleep 600", { idleMs: 500 });
  expect(outcome.ending).toBe("idle");
});

test.each([
  ["idle", { idleMs: 500 }],
  ["timeout", { timeoutMs: 500 }],
])("a CLI that reports its own cancellation has still ended by %s", async (ending, limit) => {
  const cancelled = JSON.stringify({ type: "result", status: "error", error: { message: "Operation cancelled." } });
  const { outcome } = await play(
    "gemini",
    "",
    `said='${cancelled}'; trap 'echo "$said"' TERM; sleep 600 & wait`,
    limit,
  );
  expect(outcome.ending).toBe(ending);
});

describe("with a minute's limit", () => {
  function watch() {
    vi.useFakeTimers();
    const state = { isBusy: false, changedAt: 0, isIdle: false };
    const entry = (name: string, isFolder: boolean) => [{ name, isDirectory: () => isFolder }];
    vi.mocked(readdir).mockImplementation(async (path) => (path === "/w" ? entry("src", true) : entry("a.ts", false)));
    vi.mocked(lstat).mockImplementation(async (path) => ({ ctimeMs: path === "/w/src/a.ts" ? state.changedAt : 0 }));
    const idle = watchIdle(
      60_000,
      "/w",
      () => state.isBusy,
      () => Object.assign(state, { isIdle: true }),
    );
    onTestFinished(idle.cancel);
    const isIdleAfter = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000).then(() => state.isIdle);
    return { state, idle, isIdleAfter };
  }

  test("an event starts the minute again, and no file is looked at before it is up", async () => {
    const { idle, isIdleAfter } = watch();
    await isIdleAfter(50);
    idle.touch();

    expect(await isIdleAfter(59)).toBe(false);
    expect(readdir).not.toHaveBeenCalled();
    expect(await isIdleAfter(3)).toBe(true);
  });

  test("the minute runs from the last change to a file", async () => {
    const { state, isIdleAfter } = watch();
    await isIdleAfter(20);
    state.changedAt = Date.now();

    expect([await isIdleAfter(59), await isIdleAfter(3)]).toEqual([false, true]);
  });

  test("a tool may work for any time", async () => {
    const { state, isIdleAfter } = watch();
    state.isBusy = true;
    await isIdleAfter(600);
    state.isBusy = false;

    expect([await isIdleAfter(59), await isIdleAfter(3)]).toEqual([false, true]);
  });

  test("an hour's sleep does not count", async () => {
    const { isIdleAfter } = watch();
    await isIdleAfter(30);
    vi.setSystemTime(Date.now() + 3_600_000);

    expect([await isIdleAfter(29), await isIdleAfter(3)]).toEqual([false, true]);
  });
});
