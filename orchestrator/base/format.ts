import prettyMs from "pretty-ms";

export function duration(ms: number): string {
  return prettyMs(ms, { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });
}

export function shortId(commit: string): string {
  return commit.slice(0, 8);
}

/** Escapes Markdown, so that agents' words cannot turn into links, images or markup. */
export function asText(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ").replace(/[\\`*_[\]<>|]/g, "\\$&");
}
