import { describe, expect, test } from "vitest";
import { answerSchema } from "../../runners/agents/answer-schema.js";
import { play, recorded } from "./play.js";
import { isRunning, pidIn } from "./support.js";

describe.each(["claude", "codex", "gemini"])("%s", (cli) => {
  test("a build gives the same events as on any other runner, whatever noise is around them", async () => {
    const noise = 'A banner\n{"type":"from_a_later_release"}\nnull\n{"type":\n';
    const { outcome, events } = await play(cli, noise + recorded(`${cli}-build`));

    expect(events.slice(0, 2)).toEqual([
      { type: "tool", summary: "edit a.txt" },
      { type: "tool", summary: "run git status -s" },
    ]);
    expect(events.at(-1)).toEqual({ type: "text", text: "Done." });
    expect(outcome).toMatchObject({
      ending: "finished",
      denied: cli === "codex" ? [] : ["run git add a.txt"],
      usage: { inputTokens: 4000, outputTokens: 400 },
      conversation: { runner: cli, id: expect.stringMatching(/^[\da-f-]{36}$/) },
    });
  });

  test("a review gives its verdict", async () => {
    const { outcome } = await play(cli, recorded(`${cli}-review`), "", { role: "review", mode: "reviewer" });
    expect(outcome.result).toEqual({ verdict: "reject", findings: [{ text: "Too salty", file: "menu.txt", line: 1 }] });
  });

  test("a review that breaks off before its final event gives none", async () => {
    const cut = recorded(`${cli}-review`).replace(/.*\n$/, "");
    const { outcome } = await play(cli, cut, "", { role: "review", mode: "reviewer" });

    expect(outcome).toMatchObject({ ending: "failed", error: `${cli} exited before its final event` });
    expect([outcome.result, outcome.usage]).toEqual([undefined, {}]);
  });

  test("a failure is one, even with exit 0", async () => {
    const { outcome } = await play(cli, recorded(`${cli}-failure`));
    expect(outcome).toMatchObject({ ending: "failed", error: expect.stringContaining("The key has expired") });
  });
});

test("a CLI that stays after its final event is ended, and has finished", async () => {
  const { outcome, request } = await play("claude", recorded("claude-build"), "echo $$ >cli.pid; exec sleep 600");

  expect(outcome.ending).toBe("finished");
  expect(isRunning(await pidIn(request.cwd, "cli"))).toBe(false);
});

test("a CLI that refuses its flags fails with what it said", async () => {
  const { outcome } = await play("codex", "", "echo 'error: unexpected argument' >&2; echo 'Try --help' >&2; exit 2");
  expect(outcome.error).toBe("codex exited with status 2: error: unexpected argument");
});

test("a message that comes in pieces is one event", async () => {
  const pieces = ["Do", "ne."].map((content) => JSON.stringify({ type: "message", role: "assistant", content }));
  const { events } = await play("gemini", pieces.join("\n"));
  expect(events).toEqual([{ type: "text", text: "Done." }]);
});

test.runIf(process.getuid() === 0)("full permissions for Claude as root are refused, with the ways out", async () => {
  const { outcome, events } = await play("claude", recorded("claude-build"), "", { mode: "full" });

  expect(outcome).toMatchObject({ ending: "failed", error: expect.stringMatching(/as root.*another user/) });
  expect(events).toEqual([]);
});

test("Codex's schema requires every property, and lets the optional ones be null", () => {
  const schema = JSON.parse(answerSchema("review", { strict: true }));
  const finding = schema.properties.findings.items;

  for (const object of [schema, finding]) {
    expect(object).toMatchObject({ required: Object.keys(object.properties), additionalProperties: false });
  }
  expect(JSON.stringify(finding.properties.line)).toContain('"null"');
  expect(JSON.stringify(schema)).not.toContain("default");
});

test("so does its schema for a plan, which has no place for a setting", () => {
  const schema = JSON.parse(answerSchema("plan", { strict: true }));
  const line = schema.properties.lines.items;

  expect(schema.required).toEqual(["context", "interfaces", "milestones", "lines"]);
  expect(line).toMatchObject({ required: Object.keys(line.properties), additionalProperties: false });
});
