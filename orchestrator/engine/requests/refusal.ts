import { type Advice, advice, command } from "../../../briefs/common/advice.js";
import { UserError } from "../../../briefs/common/user-error.js";
import { isAtWork, type Line } from "../../../machines/line.js";

type Verb = "tell" | "retry" | "drop" | "approve" | "claim" | "release";

/** Why a line in this state cannot do what a person asked, and what they can do instead. */
export function refusal(verb: Verb, id: string, line: Line): UserError {
  const state = line.state === "failed" ? "has failed" : `is ${describeState(line)}`;
  const isUngated = verb === "approve" && ["failed", "blocked", "waiting"].includes(line.state);
  return new UserError({
    code: "refused",
    problem: isUngated
      ? `"${id}" has no work that passed its gates, and only such work can be approved.`
      : `"${id}" ${state}, so \`${verb}\` does not apply.`,
    fix: fixFor(verb, id, line),
  });
}

function describeState({ state }: Line): string {
  return isAtWork({ state }) && state !== "landing" ? `in ${state}` : state;
}

function fixFor(verb: Verb, id: string, { state }: Line): Advice {
  const tell = command("tell", id, '"TEXT"');
  if (verb === "release" && state !== "merged")
    return advice`Only a claimed line can be released: ${command("claim", id)}`;
  switch (state) {
    case "merged":
      return advice`To change it: ${tell}. To take it out: ${command("undo", id)}`;
    case "claimed":
      return advice`Hand it in, or give it up, first: ${command("release", id, "[--done]")}`;
    case "dropped":
    case "failed":
      return advice`To give it fresh attempts: ${command("retry", id)}`;
    default:
      return advice`To see where it stands: ${command("show", id)}. To steer it: ${tell}`;
  }
}
