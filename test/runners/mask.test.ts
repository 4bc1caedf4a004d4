import { expect, test } from "vitest";
import { LineSplitter } from "../../runners/process/output/line-splitter.js";
import { Transcript } from "../../runners/session/transcript.js";
import { runScript } from "./support.js";

const SECRET = "sk-0123456789abcdefghij";
const mask = (text: string) => text.replaceAll(SECRET, "***");
const cutAt = (length: number) => `${"x".repeat(length - 10)}${SECRET}${"y".repeat(20)}`;

test("no start of a secret survives where an event is shortened", () => {
  const events = [];
  const transcript = new Transcript({ cwd: "/worktree", mask, onEvent: (event) => events.push(event) });

  transcript.add({ type: "tool", summary: cutAt(200) });
  transcript.add({ type: "denied", summary: cutAt(200) });
  for (const text of [cutAt(16_384).slice(0, 16_380), cutAt(16_384).slice(16_380)]) {
    transcript.add({ type: "delta", text });
  }
  transcript.add({ type: "ended", usage: {}, error: cutAt(500) });

  const texts = [...events.map((event) => event.text ?? event.summary), transcript.lastMessage, transcript.final.error];
  expect(texts.map((text) => /x\*\*\*y+…$/.test(text))).toEqual(Array(6).fill(true));
});

test("nor in why a session failed, or why its result is not JSON", async () => {
  const script = `echo '{"summary": ${SECRET}, "ideas": ["and more", "and more"]}' >"$AUTOBUILD_RESULT"; echo ${cutAt(500)}; exit 1`;
  const { outcome } = await runScript(script, { mask });

  expect(outcome).toMatchObject({ error: expect.stringContaining("***"), resultError: expect.stringContaining("***") });
  expect(JSON.stringify(outcome)).not.toContain("sk-");
});

test("nor where a flood tears a line", () => {
  const seen = [];
  const lines = new LineSplitter((line) => seen.push(line));

  lines.write(Buffer.from(`whole\nkey: ${SECRET.slice(0, 12)}`));
  lines.skip();
  lines.write(Buffer.from("later\n"));

  expect(seen).toEqual(["whole", "later"]);
});
