import { modeOf } from "../../base/delivery-modes.js";
import { lineKeysIn } from "../../base/trailers.js";
import type { RepoContext } from "../../engine/context.js";
import { mergeIn } from "../../engine/landing/merge-in.js";
import type { Sharing } from "../../engine/ports.js";
import { deliveredHeadOfTip, keysInTip } from "./keys-in-tip.js";

/** The last tip and base that could not be merged, so that they are not gated and reported at every look. */
const failedMerges = new WeakMap<RepoContext, string>();

/** Looks for the lines of other fronts that this one's wait for. When the base has some, the tip takes the base in. */
export async function takeInOtherFronts(sharing: Sharing, place: RepoContext, signal: AbortSignal): Promise<void> {
  const { run, repo } = place;
  const awaited = (): string[] =>
    run
      .openSpecs()
      .flatMap(({ needs = [] }) => needs.map(({ key }) => key))
      .filter((key) => !run.record.arrived.includes(key));
  const note = (keys: Set<string>): void => {
    const arrived = awaited().filter((key) => keys.has(key));
    if (arrived.length > 0) run.update({ arrived: [...new Set([...run.record.arrived, ...arrived])] });
  };
  if (awaited().length === 0) return;
  note(await keysInTip(place));
  if (awaited().length === 0 || !modeOf(run.settings).hasOwnBranch) return;

  const { name } = run.record.origin;
  if (name.startsWith(`${place.remote.name}/`))
    await place.remote.fetchIfReachable([name.slice(place.remote.name.length + 1)]);
  const base = await repo.resolve(`${name}^{commit}`);
  const keys = base ? await lineKeysIn(repo, [base]) : new Set<string>();
  if (
    base &&
    awaited().some((key) => keys.has(key)) &&
    (await place.tip.inTurn(() => mergeBase(sharing, place, base, signal)))
  )
    note(keys);
}

async function mergeBase(sharing: Sharing, place: RepoContext, commit: string, signal: AbortSignal): Promise<boolean> {
  const { run, repo } = place;
  const { tip, origin } = run.record;
  if (failedMerges.get(place) === tip + commit) return false;
  const forkPoint = async (ours: string): Promise<string> =>
    (await repo.forkPoint([commit, ours, (await deliveredHeadOfTip(place)) ?? []].flat())) ?? origin.baseline;
  const problem = await mergeIn(sharing, place, { commit, title: `Merge ${origin.name}`, forkPoint }, signal);
  if (!problem) {
    run.info("took-in", `Took in ${origin.name}, which has lines that this front waits for.`);
    return true;
  }
  failedMerges.set(place, run.record.tip + commit);
  run.warn(
    "front-not-merged",
    `${origin.name} has lines that this front waits for, but ${problem.reason}. Merge it into the front's branch yourself, then run again.`,
    { output: problem.output },
  );
  return false;
}
