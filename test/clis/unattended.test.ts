import { describe, expect, onTestFinished, test } from "vitest";
import { prepareLaunch } from "../../runners/process/launch.js";
import { findRunner } from "../../runners/registry.js";
import { builtGuard, sessionRequest } from "../runners/support.js";
import { tempFolder } from "../support/temp-repo.js";
import { CLIS, inTurn, scriptedClis } from "./harness.js";
import { workbench } from "./session.js";

describe.each(CLIS)("%s", (cli) => {
  test("a usage limit in mid-build comes with its time, and the conversation goes on afterwards", async () => {
    const limitUntil = Date.now() + 2 * 3_600_000;
    const script = inTurn({ write: "a.txt", content: "x\n" }, { limitUntil });
    const { run, env, read, requests } = await workbench(
      cli,
      (request) => (request.brief.endsWith("Go on") ? { say: "Done." } : script(request)),
      { retries: true, subscription: true },
    );
    const announced = [];

    const { outcome } = await run({
      env: { ...env, TZ: "Asia/Kathmandu" },
      onConversation: (one) => announced.push(one),
    });

    expect(outcome).toMatchObject({ ending: "failed", trouble: { kind: "limit" } });
    // Codex names only the minute, and Gemini a delay.
    expect(Math.abs(outcome.trouble.retryAt - limitUntil)).toBeLessThan(120_000);
    expect([read("a.txt"), announced]).toEqual(["x\n", [{ ...outcome.conversation, usage: {} }]]);
    expect((await run({ brief: "Go on", resume: announced[0] })).outcome.ending).toBe("finished");
    expect(requests.at(-1).text.includes("Do the work.")).toBe(true);
  });

  test("a 401 ends the launch without the CLI's minutes of retries", async () => {
    const { run } = await workbench(cli, () => ({ fail: 401, message: "Expired" }), { retries: true });
    expect((await run()).outcome).toMatchObject({ ending: "failed", trouble: { kind: "login" } });
  });

  test("no login at all is login trouble, and is found without a session", async () => {
    const { run, env } = await workbench(cli, inTurn());
    const loggedOut = Object.fromEntries(Object.entries(env).filter(([name]) => !name.endsWith("_API_KEY")));
    const { examine } = findRunner(cli, {}, env, builtGuard());

    expect((await run({ env: loggedOut })).outcome.trouble).toMatchObject({ kind: "login" });
    expect(await examine({ ...loggedOut, HOME: tempFolder() })).toMatchObject({ isLoggedIn: false });
  });

  test.each([
    [500, "outage"],
    [529, "outage"],
    [400, undefined],
  ])("giving up on a %i is trouble of kind %s", async (fail, kind) => {
    const { outcome } = await (await workbench(cli, () => ({ fail, message: "Oops" }))).run();
    expect([outcome.ending, outcome.trouble?.kind]).toEqual(["failed", kind]);
  });

  test("an agent that talks of limits has met none", async () => {
    const say = "You've hit your usage limit. API Error: 401";
    const { outcome } = await (await workbench(cli, inTurn({ say }))).run();
    expect([outcome.ending, outcome.trouble]).toEqual(["finished", undefined]);
  });

  test("it is examined without a call to the model", async () => {
    const { env, requests } = await scriptedClis(inTurn());

    const found = await findRunner(cli, {}, env, builtGuard()).examine(env);

    expect(found).toEqual({ version: found.measuredVersion, measuredVersion: expect.any(String), isLoggedIn: true });
    expect(requests).toEqual([]);
  });

  test("its own interface opens, on a conversation or on a brief", async () => {
    const { run, env, cwd } = await workbench(cli, inTurn());
    const { conversation } = (await run()).outcome;
    const { spawn } = await import("node-pty");

    for (const options of [{ conversation }, {}]) {
      const [program, ...args] = findRunner(cli, {}, env).interactive({ ...options, cwd, brief: `${cwd}/private.md` });
      const launch = prepareLaunch({ folder: tempFolder(), cwd, env, script: 'exec "$@"', args: [program, ...args] });
      onTestFinished(launch.end);
      const terminal = spawn("/bin/sh", launch.args, { cwd, env: launch.env });
      const outcome = await new Promise((resolve) => {
        let screen = "";
        terminal.onData((text) => {
          screen += text;
          // An interface turns bracketed paste on. A usage error does not.
          if (screen.includes("\x1b[?2004h")) resolve("opened");
        });
        terminal.onExit(() => resolve(screen));
      });
      await launch.end();

      expect([outcome, args.join(" ")]).toEqual([
        "opened",
        expect.stringContaining(options.conversation?.id ?? "private.md"),
      ]);
    }
  });
});

test.each(["claude", "codex"])("a guard that cannot run is found by examining %s, and stops its calls", async (cli) => {
  const { env, cwd, read } = await workbench(cli, inTurn({ write: "a.txt", content: "x\n" }));
  const runner = findRunner(cli, {}, env, "/no/such/guard.cjs");

  const outcome = await runner.run(sessionRequest({ cwd, env }).request);

  expect([outcome.ending, read("a.txt")]).toEqual(["finished", undefined]);
  expect((await runner.examine(env)).guardProblem).toContain("Reinstall autobuild");
});
