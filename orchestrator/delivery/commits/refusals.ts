// Why a commit or a push was not made, and what a person can do about it.
import type { Workshop } from "../../controller/workshop.js";
import { branchName } from "../../git/refs.js";
import type { Held } from "../../ledger/records.js";
import type { PreCommitResult } from "./pre-commit.js";

export function preCommitRefusal(
  shop: Workshop,
  line: string,
  ref: string,
  result: Exclude<PreCommitResult, { tree: string }>,
): Held {
  if ("setback" in result) {
    const { reason, output } = result.setback;
    const fix = `Have it mended with \`${command(shop, `tell ${line} "…"`)}\`. The mended work is delivered as one commit.`;
    return { reason: `"${line}" cannot be committed: ${reason}`, output, files: [], fix };
  }
  const elsewhere = shop.team
    ? 'name another "branch" in the plan'
    : `use \`${command(shop, `deliver ${shop.run.settings.deliver === "pr" ? "pr" : "branch"} --branch NAME`)}\``;
  const { output, timedOutAfter } = result.refusesAll;
  return {
    reason: timedOutAfter
      ? `your pre-commit hook timed out after ${timedOutAfter}`
      : `your pre-commit hook refuses a commit on ${branchName(ref)}, even without the work of "${line}"`,
    output,
    files: [],
    fix: `Mend the hook, then ${again(shop)}. If it is the branch that it minds, ${elsewhere}.`,
  };
}

export function messageRefusal(shop: Workshop, line: string, output: string): Held {
  const setSubject = `\`${command(shop, `deliver --subject "TEXT"${line && !shop.run.isOneShot ? ` --line ${line}` : ""}`)}\``;
  const then = shop.team ? `, then ${again(shop)}` : "";
  return {
    reason: `your commit hook refused the message of ${line ? `"${line}"` : "a merge"}`,
    output,
    files: [],
    fix: `Set its subject with ${setSubject}${then}. Or mend the hook, then ${again(shop)}.`,
  };
}

export function signingFailure(shop: Workshop, output: string): Held {
  const fix = `Unlock your signing key in its agent, then ${again(shop)}.`;
  return { reason: "the commit could not be signed", output, files: [], fix };
}

export function pushRefusal(shop: Workshop, output: string): Held {
  const tell = command(shop, `tell${shop.run.isOneShot ? "" : " LINE"} "…"`);
  const byHand = shop.team ? "" : ` To push it yourself, take it with \`${command(shop, "deliver branch")}\`.`;
  const fix = `Have the work mended with \`${tell}\`; or mend the hook, then ${again(shop)}.${byHand}`;
  return { reason: "your pre-push hook refused the push", output, files: [], fix };
}

/** A team commits as it lands, so there it is the line that waits, and not the delivery. */
function again(shop: Workshop): string {
  return shop.team ? "run again" : "deliver again";
}

/** The advice is stored, and may be read when this run is no longer the latest. */
function command({ run }: Workshop, words: string): string {
  return `autobuild ${words} --run ${run.id}`;
}
