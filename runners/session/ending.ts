import * as z from "zod";
import type { Trouble } from "../../briefs/common/trouble.js";
import type { Adapter } from "../adapter.js";
import { oneLine } from "../process/output/shorten.js";
import type { SessionOutcome } from "../runner.js";
import { classify } from "../trouble/classify.js";
import type { TerminalOutcome } from "./terminal.js";

type Ending = Pick<SessionOutcome, "ending" | "error" | "isUnexplained" | "trouble">;

const AtLimit = z.object({
  retryAt: z
    .string()
    .regex(/^\d{4}-\d\d-\d\d/)
    .transform(Date.parse)
    .pipe(z.number()),
});

/** How a launch ended, and whether the runner is to blame. `zone` is the one that it ran in. */
export function endingOf(
  adapter: Adapter,
  launched: TerminalOutcome,
  result: unknown,
  zone: string | undefined,
): Ending {
  const { exit, transcript, retrying } = launched;
  const { final, retryAt } = transcript;
  if (exit === "aborted") return { ending: exit };
  const stated = adapter.output === "text" && statedLimit(result);
  if (stated) return stated;
  // A CLI that is being ended may still write a final event, to say that it was cancelled.
  const isCutShort = !final || (final.error && typeof exit === "string" && exit !== "lingered");
  if (isCutShort && retrying && exit !== "timeout") return failedWith(retrying);
  if (isCutShort && (exit === "timeout" || exit === "idle")) return { ending: exit };
  const isComplete = final !== undefined || adapter.output === "text";
  if (isComplete && !final?.error && (exit === 0 || typeof exit === "string")) return { ending: "finished" };

  const why = explanationOf(adapter, launched);
  const message = final?.error || describeExit(adapter, launched, why);
  const status = final?.status ?? (typeof exit === "number" ? adapter.statusOfExit?.(exit) : undefined);
  // Only the CLI's own error is classified, since any other output may be the agent's words.
  const trouble = final?.error || status ? classify({ message, status, retryAt }, Date.now(), zone) : undefined;
  return trouble
    ? failedWith(trouble)
    : { ending: "failed", error: message, ...(!final?.error && !why && { isUnexplained: true }) };
}

/** A runner of the user's own says in its result that it is at its limit. */
export function statedLimit(result: unknown): Ending | undefined {
  const stated = result ? AtLimit.safeParse(result).data : undefined;
  return stated && failedWith({ kind: "limit", ...stated, message: "it asked for a pause" });
}

function failedWith(trouble: Trouble): Ending {
  return { ending: "failed", error: trouble.message, trouble };
}

function explanationOf(adapter: Adapter, { transcript, complaints }: TerminalOutcome): string | undefined {
  return (
    transcript.lastError ??
    likeliestCause(complaints) ??
    (adapter.output === "text" ? transcript.lastMessage : undefined)
  );
}

function describeExit(adapter: Adapter, { exit }: TerminalOutcome, why: string | undefined): string {
  const what = exit === 0 ? "exited before its final event" : `exited with status ${exit}`;
  return `${adapter.name} ${what}${why ? `: ${oneLine(why, 500)}` : ""}`;
}

/** A usage hint or a stack trace often follows the line that names the fault. */
function likeliestCause(lines: string[]): string | undefined {
  return lines.findLast((line) => /error/i.test(line) && !line.startsWith("at ")) ?? lines.at(-1);
}
