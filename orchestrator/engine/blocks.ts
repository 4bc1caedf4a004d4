import { firstLine, listSome } from "../../briefs/common/text.js";
import { describeFailure, type GateFailure, howItFailed } from "../../briefs/roles/setbacks.js";
import type { Block } from "../../machines/line.js";
import type { Mask } from "../../runners/runner.js";

export function setupBlock(failure: GateFailure): Block {
  const { command, output } = failure;
  return {
    kind: "passing",
    code: "setup",
    reason: `${howItFailed({ ...failure, isSetup: true })}: ${command}`,
    output,
  };
}

export function outageBlock(failure: GateFailure): Block {
  return {
    kind: "passing",
    code: "red-tip",
    reason: `${describeFailure(failure)} on the tip too, where it passed before`,
    output: failure.output,
  };
}

export function unsavedBlock(unsaved: string[], worktree: string): Block {
  return { kind: "unsaved", reason: `a snapshot cannot hold ${listSome(unsaved)}; the files are kept in ${worktree}` };
}

export function manualBlock(): Block {
  return { kind: "manual", reason: "it is for a person to do" };
}

/** Something that we did not foresee parks its line, and the others go on. */
export function errorBlock(error: unknown, mask: Mask): Block {
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  return { kind: "passing", code: "error", reason: mask(firstLine(message)), output: mask(stack ?? message) };
}
