import { randomBytes } from "node:crypto";
import type { Ledger } from "../../base/ledger/ledger.js";

export function newRunId(ledger: Ledger, name: string): string {
  const words =
    name
      .toLowerCase()
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .match(/[a-z0-9]+/g) ?? [];
  const significant = words.filter((word) => !/^(a|an|the|to|of|in|for|and)$/.test(word));
  const slug = significant.slice(0, 3).join("-").slice(0, 24).replace(/-$/, "") || "run";
  const taken = new Set(ledger.runs().map(({ id }) => id));
  for (;;) {
    const id = `${slug}-${randomBytes(2).toString("hex")}`;
    if (!taken.has(id)) return id;
  }
}
