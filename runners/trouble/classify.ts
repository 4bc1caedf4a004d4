import type { Trouble } from "../../briefs/common/trouble.js";
import { resetTime } from "./reset-time.js";

/** What a CLI says about a failed request to its model. Never built from the agent's own words. */
export interface Fault {
  message: string;
  /** The HTTP status, where the CLI gives it apart from the message. */
  status?: number | undefined;
  /** Epoch milliseconds, where the CLI gives them apart from the message. */
  retryAt?: number | undefined;
}

const STATUS = /\b(?:status|API Error|"code"):? ?([45]\d\d)\b/i;
const WORDS: [Trouble["kind"], RegExp][] = [
  [
    "login",
    /not logged in|(log|sign) in again|run \/login|failed to authenticate|API key (not valid|expired)|invalid API key|missing environment variable/i,
  ],
  ["limit", /(usage|rate|spend)[ _]limit|hit your .*limit|quota|out of credits|credit balance|RESOURCE_EXHAUSTED/i],
  [
    "outage",
    /overloaded|high demand|at capacity|reconnecting|fetch failed|stream disconnected|error sending request|connection (failed|error|refused)|unable to connect|request timed out|\bE(CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)\b/i,
  ],
];

/** Undefined for a fault that waiting or logging in would not mend. `zone` is the one that the CLI runs in. */
export function classify(fault: Fault, now: number, zone: string | undefined): Trouble | undefined {
  const { message, status = Number(STATUS.exec(message)?.[1]) } = fault;
  const kind = kindOfStatus(status) ?? WORDS.find(([, words]) => words.test(message))?.[0];
  if (kind !== "limit") return kind && { kind, message };
  const retryAt = fault.retryAt ?? resetTime(message, now, zone);
  return { kind, message, ...(retryAt !== undefined && { retryAt }) };
}

function kindOfStatus(status: number): Trouble["kind"] | undefined {
  if (status === 401) return "login";
  if (status === 429) return "limit";
  return status >= 500 ? "outage" : undefined;
}
