import { UserError } from "../../briefs/user-error.js";
import { dependentsOf, downstream } from "../../machines/order.js";
import type { Workshop } from "../controller/workshop.js";
import { isInTip, standingGates } from "../gates/select.js";
import type { Granted, Held, Landing } from "../ledger/records.js";
import { checkTree } from "./check-tree.js";
import { combine } from "./combine.js";
import { moveTip, type Outcome } from "./move-tip.js";
import { restoreOthers } from "./restore-others.js";

/** Takes one line's landings, or all, back out of the tip, by landing their reverse. Delivery then follows the tip. */
export async function undo(shop: Workshop, line: string | undefined, signal: AbortSignal): Promise<Granted> {
  const { run, repo } = shop;
  const standing = run.ledger.standingLandings();
  const targets = standing.filter(([, landing]) => line === undefined || landing.line === line);
  if (targets.length === 0) {
    // An earlier undo may still be waiting to be delivered.
    if (run.record.held) return {};
    throw new UserError({
      code: "nothing-to-undo",
      problem: `${line === undefined ? `The run ${run.id}` : `The line "${line}"`} has no merged change to take back.`,
      fix: "`autobuild status` shows what has merged, and `autobuild runs` lists the other runs.",
    });
  }
  const after = line === undefined ? [] : downstream(line, dependentsOf(run.ordered));
  const dependents = after.filter((id) => run.line(id).state !== "dropped");

  const reverses: Landing[] = [];
  const base = run.record.tip;
  let commit = base;
  for (const [undoes, landing] of targets.reverse()) {
    const parent = commit;
    const { tree, conflicts } = await combine(
      shop,
      { base: landing.commit, ours: parent, theirs: landing.parent },
      signal,
    );
    if (conflicts.length > 0) return { dependents, held: builtUpon(landing.line, conflicts) };
    commit = await repo.commit({ tree, parents: [parent], message: `Undo: ${landing.title}` });
    reverses.push({ line: landing.line, title: landing.title, key: landing.key, parent, commit, undoes });
  }

  const restored = line === undefined ? [] : await restoreOthers(shop, line, { from: base, to: commit }, signal);
  if (!Array.isArray(restored)) return { dependents, held: builtUpon(line as string, restored.conflicts) };
  commit = restored.at(-1)?.commit ?? commit;

  const files = await repo.changedPaths(base, commit);
  const staying = line === undefined ? [] : run.ordered.filter(({ id }) => id !== line && isInTip(run.line(id)));
  // With nothing left of the run, the result is the user's own state, which they may have back even if it is red.
  const isUsersOwn = targets.length === standing.length && restored.length === 0 && !shop.team;
  if (!isUsersOwn || staying.length > 0) {
    const gates = standingGates(run, line).filter(({ of }) => (of ? line !== undefined : !isUsersOwn));
    const { failure } = await checkTree(shop, { from: base, commit, standing: gates, signal });
    if (failure) {
      const fix = "Undo the lines that need it first, or use `autobuild tell` to have it changed instead.";
      return {
        dependents,
        held: {
          reason: `without "${line}", ${failure.command}${failure.whose} fails`,
          output: failure.output,
          files: [],
          fix,
        },
      };
    }
  }

  const outcomes = [...new Set(reverses.map((landing) => landing.line))].map((id): Outcome => {
    // A line that was reopened has a follow-up to something that is now gone.
    return { id, event: run.line(id).state === "merged" ? { type: "undone" } : { type: "drop", reason: "undone" } };
  });
  const obstacle = await moveTip(shop, base, [...reverses, ...restored], outcomes, signal);
  if (obstacle === "overtaken") return undo(shop, line, signal);
  if (!obstacle) return { dependents, files: await shop.secrets.scrubPaths(files) };
  // A team's undo that could not be pushed is not kept, so no later `run` would finish it.
  return {
    dependents,
    held: { ...obstacle, fix: `${obstacle.fix} Nothing was taken out, so repeat the undo after that.` },
  };
}

function builtUpon(line: string, conflicts: string[]): Held {
  return {
    reason: `later changes build on "${line}"`,
    files: conflicts.map((path) => ({ path, why: "changed again since" })),
    fix: "Take the later changes out first, or take this one out by hand: `autobuild diff` shows it.",
  };
}
