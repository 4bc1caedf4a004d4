import { clip, firstLine } from "../../../briefs/common/text.js";
import { type Finding, ReviewResult } from "../../../briefs/roles/results.js";
import type { Review, TriedMutation } from "../../../machines/line.js";
import type { SessionOutcome } from "../../../runners/runner.js";
import type { RepoContext } from "../context.js";
import { chooseMutations, isSameText, tryMutation } from "../evidence/mutations.js";
import type { Check } from "../gates/gates.js";

const MOST_FINDINGS = 30;
const LONGEST_TEXT = 2_000;

/** What an approval must come with. */
export interface Demands {
  /** Declared in the plan. */
  mutations: string[];
  ownMutations: boolean;
  /** Acceptance items to run the software against. */
  observations: string[];
}

/** The reviewer's verdict once its mutations have been tried, or why there is none. */
export async function weighVerdict(
  place: RepoContext,
  outcome: SessionOutcome,
  demands: Demands,
  check: Check,
): Promise<Omit<Review, "commit" | "by"> | string> {
  const result = resultOf(outcome);
  if (typeof result === "string") return result;
  const { mask } = place.secrets;
  const kept = (text: string): string => clip(mask(text), LONGEST_TEXT);
  const findings = result.findings
    .slice(0, MOST_FINDINGS)
    .map(({ text, file, line }) => ({ text: kept(text), file: file && kept(file), line }));
  const seen = demands.observations.map((accept) => ({
    accept,
    saw: kept(result.observed.find((each) => isSameText(each.accept, accept))?.saw.trim() ?? ""),
  }));
  const observed = seen.filter(({ saw }) => saw);
  if (result.verdict === "reject") return { verdict: "reject", findings, observed, mutations: [] };

  const unseen = seen.find(({ saw }) => !saw);
  if (unseen) return `the reviewer did not say what it observed for "${unseen.accept}"`;
  const chosen = chooseMutations(demands.mutations, result.mutations, demands.ownMutations);
  if (typeof chosen === "string") return chosen;
  const mutations: TriedMutation[] = [];
  for (const proposed of chosen) {
    const tried = await tryMutation(place, check, proposed);
    if (typeof tried === "string") return kept(tried);
    const description = demands.mutations.includes(tried.description) ? tried.description : kept(tried.description);
    mutations.push({ ...tried, description, patch: kept(tried.patch) });
  }
  const survivors = mutations.filter(({ caughtBy }) => !caughtBy).map(missingTest);
  return survivors.length > 0
    ? { verdict: "reject", findings: survivors, observed, mutations }
    : { verdict: "approve", findings, observed, mutations };
}

function resultOf({ ending, error, result, resultError }: SessionOutcome): ReviewResult | string {
  if (ending === "timeout" || ending === "idle") return "the reviewer timed out";
  if (ending !== "finished") return `the reviewer failed: ${firstLine(error ?? "it gave no reason")}`;
  if (result === undefined) return resultError ?? "the reviewer gave no result";
  const { data, error: invalid } = ReviewResult.safeParse(result);
  const [issue] = invalid?.issues ?? [];
  return data ?? `the reviewer's result is malformed: ${[...(issue?.path ?? []), issue?.message].join(": ")}`;
}

function missingTest({ description, patch }: TriedMutation): Finding {
  return {
    text: `A test is missing: the gates still pass after the mutation "${description}". Add a test that fails with this patch:\n${patch}`,
  };
}
