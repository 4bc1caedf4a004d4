import type { Repository } from "../../base/git/repository.js";
import type { RunState } from "../../base/ledger/run-state.js";
import type { GateCheck } from "./gates.js";

/** A new gate has passed nowhere, and must not cost a walk through the whole history. */
const MOST_ANCESTORS = 8;

/**
 * For each command, the nearest ancestor of the checked commit on which that command has passed. Only an ancestor will
 * do: a tool that diffs with three dots would otherwise compare with a fork point that may never have passed.
 */
export async function passedBases(
  { run, repo }: { run: RunState; repo: Repository },
  { commit, gates, beside, stage, isFresh }: GateCheck,
): Promise<Record<string, string>> {
  // These ask whether the whole tree is green.
  if (stage === "baseline" || isFresh) return {};
  const { tip, origin } = run.record;
  const otherTips = run.otherTips(beside);
  const open = new Set(gates.map((gate) => gate.run));
  const bases: [command: string, base: string][] = [];
  const passedOn = async (candidate: string): Promise<string[]> => {
    const key = (await repo.treeOf(candidate)) + otherTips;
    return [...open].filter((command) => run.ledger.pass(key, command));
  };

  const seen = [commit];
  for (let at = commit; open.size > 0 && seen.length <= MOST_ANCESTORS && at !== origin.baseline; seen.push(at)) {
    const parent = await repo.resolve(`${at}^`);
    if (!parent) break;
    at = parent;
    for (const command of await passedOn(at)) {
      bases.push([command, at]);
      open.delete(command);
    }
  }
  // Under a long stack of lines, the tip is further down.
  const onTip = open.size === 0 || seen.includes(tip) ? [] : await passedOn(tip);
  if (onTip.length > 0 && (await repo.isAncestor(tip, commit))) for (const command of onTip) bases.push([command, tip]);
  return Object.fromEntries(bases);
}
