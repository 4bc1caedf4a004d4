import type { Usage } from "../runner.js";

/** Rates are taken from a request of this many tokens, since a session's total would be priced as one long prompt. */
const SAMPLE = 1000;

/** The list price of these tokens, from the bundled table. Undefined if it has no release of a model in use. */
export async function priceOf(providerId: string, byModel: Record<string, Usage>): Promise<number | undefined> {
  const used = Object.entries(byModel).filter(([, usage]) => usage.inputTokens || usage.outputTokens);
  if (used.length === 0) return undefined;
  const { calcPrice } = await import("@pydantic/genai-prices");
  let total = 0;
  for (const [name, { inputTokens = 0, cachedTokens = 0, outputTokens = 0 }] of used) {
    // A CLI's default model is often newer than the table, and with no price the budget could not bind it.
    const model = releasesUpTo(name).find((one) => calcPrice({}, one, { providerId })) ?? name;
    const rate = (tokens: Record<string, number>): number =>
      (calcPrice(tokens, model, { providerId })?.total_price ?? Number.NaN) / SAMPLE;
    total +=
      (inputTokens - cachedTokens) * rate({ input_tokens: SAMPLE }) +
      cachedTokens * rate({ input_tokens: SAMPLE, cache_read_tokens: SAMPLE }) +
      outputTokens * rate({ output_tokens: SAMPLE });
  }
  return total > 0 ? total : undefined;
}

/** `gpt-6.2-sol`, then `gpt-6.1-sol` and `gpt-6-sol`. */
function releasesUpTo(model: string): string[] {
  const [, major, minor, tier] = /^(\D+\d+)\.(\d\d?)(-.+|)$/.exec(model) ?? [];
  const earlier = Array.from({ length: Number(minor ?? 0) }, (_, at) => `${major}${at ? `.${at}` : ""}${tier}`);
  return [model, ...earlier.reverse()];
}
