import { firstLine } from "../../../briefs/common/text.js";
import type { ReviewResult } from "../../../briefs/roles/results.js";
import type { TriedMutation } from "../../../machines/line.js";
import { applyPatch } from "../../base/git/edit-tree.js";
import { fileEdits } from "../../base/git/file-edits.js";
import { isCheckConfig, isProgramOf, isTestFile } from "../../base/git/file-kinds.js";
import type { RepoContext } from "../context.js";
import type { GateCheck } from "../gates/gates.js";
import { readManifest } from "./manifests.js";

type Proposed = ReviewResult["mutations"][number];

/** Why a review counts for nothing, in words for the next reviewer. */
export interface Garbled {
  garbled: string;
}

const MOST_OWN = 5;
const BROKEN_BUILD =
  /\b(SyntaxError|IndentationError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND)\b|[Ss]yntax error|\berror TS\d+|could not compile|\[build failed\]|COMPILATION ERROR|Transform failed|PARSE_ERROR/;
const FAILED_ASSERTION = /AssertionError|ERR_ASSERTION|assertion .*failed|panicked at|--- FAIL|expect\(received\)/;

/** Texts match if they differ only as a model's copy does: in case, spacing or punctuation. */
export function isSameText(a: string, b: string): boolean {
  const bare = (text: string): string => text.toLowerCase().replace(/[\s.,"'`“”‘’]+/g, "");
  return bare(a) === bare(b);
}

/** The reviewer's patch for each declared mutation and, if `wantsOwn`, some of its own. */
export function chooseMutations(
  declared: string[],
  proposed: Proposed[],
  wantsOwn: boolean,
): { chosen: Proposed[] } | Garbled {
  const chosen: Proposed[] = [];
  for (const description of declared) {
    const match = proposed.find((mutation) => isSameText(mutation.description, description));
    if (!match) return { garbled: `there is no patch for the mutation "${description}"` };
    chosen.push({ description, patch: match.patch });
  }
  if (!wantsOwn) return { chosen };
  const own = proposed.filter(
    (mutation) => !declared.some((description) => isSameText(mutation.description, description)),
  );
  return own.length > 0
    ? { chosen: [...chosen, ...own.slice(0, MOST_OWN)] }
    : { garbled: "the reviewer proposed no mutation of its own" };
}

/**
 * Runs the gates on the reviewed commit with one patch applied. The result is a commit that no ref and no tip ever
 * points to.
 */
export async function tryMutation(
  place: RepoContext,
  check: GateCheck,
  { description, patch }: Proposed,
): Promise<TriedMutation | Garbled> {
  const { repo, gates } = place;
  const useless = (why: string): Garbled => ({ garbled: `the patch for "${description}" ${why}` });
  const applied = await applyPatch(repo, check.commit, patch);
  if ("error" in applied) return useless(`does not apply: ${firstLine(applied.error)}`);
  const changes = await repo.changes(check.commit, applied.tree);
  if (changes.length === 0) return useless("changes nothing");
  for await (const { path, oldText, newText } of fileEdits(repo, changes)) {
    const checksOf = (text: string): string =>
      JSON.stringify(readManifest(path, text)?.checks) + text.split("#[cfg(test)]").slice(1).join();
    const isCheck = isTestFile(path) || isCheckConfig(path) || check.gates.some(({ run }) => isProgramOf(run, path));
    if (isCheck || checksOf(oldText) !== checksOf(newText)) return useless(`edits the tests or the gates, in ${path}`);
  }

  const commit = await repo.commit({ tree: applied.tree, parents: [check.commit], message: "A mutation" });
  const { failure } = await gates.check({ ...check, commit });
  if (!failure) return { description, patch };
  const isBroken = failure.isSetup || (BROKEN_BUILD.test(failure.output) && !FAILED_ASSERTION.test(failure.output));
  const sign = failure.output.split("\n").find((line) => BROKEN_BUILD.test(line)) ?? failure.command;
  return isBroken ? useless(`only breaks the build: ${sign.trim()}`) : { description, patch, caughtBy: failure };
}
