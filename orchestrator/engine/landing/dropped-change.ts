import { listSome } from "../../../briefs/common/text.js";
import { together } from "../../../briefs/common/together.js";
import type { EarlierWork, LineEvent, Work } from "../../../machines/line.js";
import { differingLines, hasMarkers, keepsChange, type Text, textAt } from "../../base/git/lost-change.js";
import type { RunState } from "../../base/ledger/run-state.js";
import type { RepoContext } from "../context.js";
import { mergeSources } from "./combine.js";

/**
 * What becomes of a line whose repair threw its own change away. Unset when it may land. A conflict that was settled
 * wholly for the tip needs a reason that a reviewer has accepted. With no reviewer, or nothing left of the change, only
 * a person can call the line merged.
 */
export async function judgeRepair(place: RepoContext, id: string, work: Work): Promise<LineEvent | undefined> {
  const { run, repo, secrets } = place;
  const { earlier } = work;
  const { report, reviews } = run.line(id);
  if (!earlier?.isAccepted) return undefined;
  // Where the plan is shared, the work from before the repair may have stayed in another clone.
  if (!(await repo.resolve(earlier.commit))) return undefined;
  const { paths, isAll } = await droppedPaths(place, earlier, work);
  if (paths.length === 0 || isApprovedAsItIs(run, id)) return undefined;

  const reason = `the repair dropped this line's own change to ${listSome(await secrets.scrubPaths(paths))}`;
  if (report?.unchanged === undefined) {
    const advice = `Bring it back, fitted to what is now in HEAD: \`git show ${earlier.commit}\` has it. If it is no longer wanted, say why in \`unchanged\`.`;
    return { type: "bounced", setback: { kind: "conflict", reason, advice } };
  }
  const explained = `${reason}, and says: ${report.unchanged}`;
  const isReviewed = reviews.some(({ commit, verdict }) => commit === work.commit && verdict === "approve");
  if (isAll || !isReviewed) return { type: "block", block: { kind: "unchanged", reason: explained } };
  run.warn("change-left-out", `In ${id}, ${explained}`, { line: id });
  return undefined;
}

/** Whether a person, told of what the line's latest work leaves unchanged, has approved it. */
function isApprovedAsItIs(run: RunState, id: string): boolean {
  const events = run.ledger.eventsOf(id).flatMap((each) => (each.type === "line" ? each.event : []));
  const latest = events.slice(events.findLastIndex(({ type }) => type === "built") + 1);
  const askedAt = latest.findIndex(
    (event) =>
      (event.type === "block" && event.block.kind === "unchanged") ||
      (event.type === "verified" && event.judge === "person"),
  );
  return askedAt >= 0 && latest.slice(askedAt).some(({ type }) => type === "approve");
}

/** The files that the repair left as the tip has them, though the tip lacks what the line did there. */
async function droppedPaths(
  place: RepoContext,
  earlier: EarlierWork,
  work: Work,
): Promise<{ paths: string[]; isAll: boolean }> {
  const { repo } = place;
  const merged = await mergeSources(place, { base: earlier.baseline, ours: work.baseline, theirs: earlier.commit });
  const changed = new Set(await repo.changedPaths(work.baseline, work.commit));
  const owed = new Set([...(await repo.changedPaths(work.baseline, merged.tree)), ...merged.conflicts]);
  const absent = [...owed].filter((path) => !changed.has(path));
  const written = absent.length > 0 ? await linesGained(place, merged.tree, work.commit) : new Set<string>();
  const dropped: string[] = [];
  let isAnyKept = absent.length < owed.size;
  for (const path of absent) {
    const read = (tree: string): Promise<Text> => textAt(repo, `${tree}:${path}`);
    const [base, own, tip, both] = await together(
      [earlier.baseline, earlier.commit, work.baseline, merged.tree].map(read),
    );
    // The tip may have done all that the line did here, and more, which conflicts too.
    const isRenamed = base === own && both !== tip;
    if (merged.conflicts.includes(path) && !isRenamed && keepsChange({ base, changed: own, other: tip }, tip)) continue;
    const added = gained(tip, both).filter((line) => !hasMarkers(line) && !/^(={7,}$|\|{7,} )/.test(line));
    const hasMoved = added.filter((line) => written.has(line)).length > added.length / 2;
    if (hasMoved) isAnyKept = true;
    else dropped.push(path);
  }
  // If some of the change is left, only conflicted files count: taking back a file is an ordinary way to mend a red
  // gate.
  return { paths: isAnyKept ? dropped.filter((path) => merged.conflicts.includes(path)) : dropped, isAll: !isAnyKept };
}

async function linesGained({ repo }: RepoContext, from: string, to: string): Promise<Set<string>> {
  const lines = new Set<string>();
  for (const { before, after } of await repo.changes(from, to))
    for (const line of gained(await textAt(repo, before?.oid), await textAt(repo, after?.oid))) lines.add(line);
  return lines;
}

function gained(before: Text, after: Text): string[] {
  return [...differingLines(before, after)].flatMap(([line, gain]) => (gain > 0 && line.trim()) || []);
}
