import { namesExactly } from "../../../briefs/common/globs.js";
import type { Concern } from "../../../briefs/roles/setbacks.js";
import type { Line, Work } from "../../../machines/line.js";
import type { Scope } from "../../../runners/runner.js";
import type { Inspection } from "./inspect.js";

interface Facts {
  scope: Required<Scope>;
  inspection: Inspection;
  isReviewed: boolean;
  allowed: Line["allowed"];
}

/** What a person must approve before work lands: a change to a reserved file, or to the gates that alone judge it. */
export function concernsOf(work: Work, { scope, inspection, isReviewed, allowed = [] }: Facts): Concern[] {
  return work.files.flatMap((path) => {
    const file = inspection.files.get(path);
    if (!file || namesExactly(scope.owns, path) || allowed.includes(file.key)) return [];
    const text = scope.named.includes(path) ? `${path} is reserved, and was changed` : !isReviewed && file.gateFlag;
    return text ? { key: file.key, text } : [];
  });
}
