import { lineKey } from "../../../briefs/plans/fronts.js";
import type { Landing } from "../../base/ledger/records.js";
import type { RepoContext } from "../context.js";

/** Commits a line's merged tree on `parent`. */
export async function landingOf(
  { run, repo, secrets }: RepoContext,
  id: string,
  parent: string,
  tree: string,
): Promise<Landing> {
  const { words, wordsMerged, report } = run.line(id);
  const followUp = wordsMerged !== undefined && words[wordsMerged]?.text;
  const title = await secrets.scrub(followUp || run.spec(id).title);
  const commit = await repo.commit({ tree, parents: [parent], message: title });
  const key = run.isOneShot ? undefined : lineKey(run.record.plan.goal, run.spec(id));
  return { line: id, title, key, summary: report?.summary, parent, commit };
}
