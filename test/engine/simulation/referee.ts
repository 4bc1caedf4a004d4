import type { Repository } from "../../../orchestrator/base/git/repository.js";
import type { RunState } from "../../../orchestrator/base/ledger/run-state.js";
import { correctLines, GATES, SHARED_FILE, type Story } from "./story.js";
import type { World } from "./world.js";

/** Holds a run to the pipeline's promises. It believes the world's notes and git, and not the ledger's passes. */
export function refereeOf(story: Story, world: World, repo: Repository) {
  const { faults, trace } = world;
  const afterOf = new Map(story.lines.map(({ id, after }) => [id, after]));
  const sentBack = new Set<string>();
  /** By commit, what was so at the moment when the tip moved to it. */
  const moves = new Map<string, { passed: Set<string>; approved: Set<string>; merged: string[] }>();
  const mergedIn = (run: RunState) => [...afterOf.keys()].filter((id) => run.line(id).state === "merged");

  function checkStart(run: RunState, id: string): void {
    const unmergedUnder = (line: string) => afterOf.get(line).filter((other) => run.line(other).state !== "merged");
    const depth = (line: string) => Math.max(0, ...unmergedUnder(line).map((other) => 1 + depth(other)));
    const allUnder = (line: string) => unmergedUnder(line).flatMap((other) => [other, ...allUnder(other)]);
    if (depth(id) > story.settings.ahead) faults.push(`${id} started ${depth(id)} deep.`);
    for (const other of new Set<string>(allUnder(id)))
      if (sentBack.has(other)) faults.push(`${id} started on ${other}, which was sent back and has not merged.`);
  }

  async function checkMove(commit: string, { passed, approved, merged }): Promise<void> {
    const [tree, files] = [await repo.treeOf(commit), await world.read(commit)];
    const fault = (what: string) => faults.push(`The tip moved to ${JSON.stringify(files)}, ${what}.`);
    for (const gate of GATES) if (!passed.has(`${tree} ${gate}`)) fault(`on which ${gate} had not passed`);
    if (world.redLine(files)) fault("which is red");
    for (const { id, after, sharesFile } of story.lines) {
      const isMerged = merged.includes(id);
      const sharedRows = files[SHARED_FILE]?.filter((row) => row === id).length ?? 0;
      if (id in files !== isMerged || sharedRows !== Number(isMerged && sharesFile))
        fault(`while ${id} was ${isMerged ? "" : "not "}merged`);
      if (!(id in files)) continue;
      if (!files[id][0].startsWith("good") || !approved.has(`${id} ${files[id].join()}`))
        fault(`with unapproved work of ${id}`);
      if (!after.every((other) => merged.includes(other))) fault(`with ${id} before a line that it comes after`);
    }
  }

  return {
    watch(run: RunState): void {
      run.listen((news) => {
        if (news.type === "notice") trace.push(news.text);
        const { tip, origin } = run.record;
        if (tip !== origin.baseline && !moves.has(tip))
          moves.set(tip, { passed: new Set(world.passed), approved: new Set(world.approved), merged: mergedIn(run) });
        if (news.type !== "line") return;
        const { line, from, state, event } = news;
        trace.push(`${line}: ${event.type}, ${from} to ${state} ${event.setback?.reason ?? event.block?.reason ?? ""}`);
        if (from === "waiting" && state === "brief") checkStart(run, line);
        if (event.setback || event.review?.verdict === "reject") sentBack.add(line);
      });
    },

    /** Every broken promise, once the last controller has ended. */
    async verdict(run: RunState): Promise<string[]> {
      for (const [commit, move] of moves) await checkMove(commit, move);
      const correct = correctLines(story);
      for (const { id, after } of story.lines) {
        const { state } = run.line(id);
        const hasChance = after.every((other) => correct.includes(other));
        const due = correct.includes(id) ? ["merged"] : hasChance ? ["failed"] : ["waiting", "failed"];
        if (!due.includes(state)) faults.push(`${id} ended in ${state}, and not ${due.join(" or ")}.`);
      }
      return faults;
    },
  };
}
