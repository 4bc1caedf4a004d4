import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { priceOf } from "../../runners/session/price.js";
import { tempFolder } from "../support/temp-repo.js";
import { play, recorded } from "./play.js";
import { testEnv } from "./support.js";

const costOf = async (runner: string, overrides = {}) =>
  (await play(runner, recorded(`${runner.split(":")[0]}-build`), "", overrides)).outcome.usage.costUsd;

// Both models list at $1.25 for a million tokens in, a tenth of that if cached, and $10 for a million out.
test.each(["gemini", "codex:gpt-5"])("the tokens of %s are priced", async (runner) => {
  expect(await costOf(runner)).toBeCloseTo(0.009, 6);
});

test.each(["codex", "codex:a-model-of-my-own"])("the cost of %s stays unknown", async (runner) => {
  expect(await costOf(runner)).toBeUndefined();
});

test("Codex's own record says which model to price, by its latest turn", async () => {
  const id = /"thread_id":"(.+?)"/.exec(recorded("codex-build"))[1];
  const CODEX_HOME = tempFolder();
  const day = join(CODEX_HOME, "sessions/2027/01/02");
  const turn = (model: string) => `${JSON.stringify({ type: "turn_context", payload: { model } })}\n`;
  mkdirSync(day, { recursive: true });
  writeFileSync(join(day, "rollout-2027-01-02T09-00-00-another.jsonl"), turn("gpt-5.5"));
  writeFileSync(join(day, `rollout-2027-01-02T10-00-00-${id}.jsonl`), `${turn("gpt-5.5")}${turn("gpt-5")}{"torn`);

  expect(await costOf("codex", { env: { ...testEnv(), CODEX_HOME } })).toBeCloseTo(0.009, 6);
});

test("a point release that is newer than the table costs what the last one of its tier does", async () => {
  const price = (model: string) => priceOf("openai", { [model]: { inputTokens: 1e6 } });
  expect(await price("gpt-5.19-nano")).toBeCloseTo(0.2, 6);
  expect(await price("gpt-99.1-nano")).toBeUndefined();
});

test("a resumed conversation is charged only for its new tokens", async () => {
  const id = /"thread_id":"(.+?)"/.exec(recorded("codex-build"))[1];
  const resume = { runner: "codex", id, cwd: "/", usage: { inputTokens: 2000, outputTokens: 200 } };
  expect(await costOf("codex:gpt-5", { resume })).toBeCloseTo(0.0045, 6);
});

test("cached tokens cost less, and a long session is not priced as one long prompt", async () => {
  const usage = { inputTokens: 2e6, cachedTokens: 1e6, outputTokens: 1e5 };
  expect(await priceOf("google", { "gemini-2.5-pro": usage })).toBeCloseTo(1.25 + 0.125 + 1, 6);
  expect(await priceOf("google", { "gemini-2.5-pro": usage, unheard: usage })).toBeUndefined();
});
