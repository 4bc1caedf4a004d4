import { plural } from "../../briefs/common/text.js";
import type { SessionRecord } from "../base/ledger/records.js";

export interface Cost {
  /** Metered spending as far as runners reported it. `null` when there were sessions and none did. */
  usd: number | null;
  /** What the sessions under a subscription would have cost if metered. */
  subscriptionUsd: number;
  /** Sessions whose cost nobody knows. They are never counted as free. */
  unknownSessions: number;
  inputTokens: number;
  outputTokens: number;
}

export function costOf(sessions: Pick<SessionRecord, "payer" | "usage">[]): Cost {
  const cost = { usd: 0, subscriptionUsd: 0, unknownSessions: 0, inputTokens: 0, outputTokens: 0 };
  for (const { payer, usage } of sessions) {
    if (usage.costUsd === undefined) cost.unknownSessions++;
    else cost[payer === "subscription" ? "subscriptionUsd" : "usd"] += usage.costUsd;
    cost.inputTokens += usage.inputTokens ?? 0;
    cost.outputTokens += usage.outputTokens ?? 0;
  }
  return sessions.length > 0 && cost.unknownSessions === sessions.length ? { ...cost, usd: null } : cost;
}

export function describeCost({ usd, subscriptionUsd, unknownSessions, inputTokens, outputTokens }: Cost): string {
  const parts = [
    usd === null && "unknown (not reported)",
    usd !== null && (usd > 0 || subscriptionUsd === 0) && dollars(usd),
    subscriptionUsd > 0 && `subscription use worth ${dollars(subscriptionUsd)}`,
    usd !== null && unknownSessions > 0 && `${plural(unknownSessions, "session")} of unknown cost`,
    inputTokens + outputTokens > 0 && `${thousands(inputTokens)} tokens in, ${thousands(outputTokens)} out`,
  ];
  return parts.filter(Boolean).join("; ");
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

function thousands(count: number): string {
  return count < 10_000 ? String(count) : `${Math.round(count / 1000)}k`;
}
