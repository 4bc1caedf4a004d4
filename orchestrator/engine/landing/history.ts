import { listSome } from "../../../briefs/common/text.js";
import { lineKey } from "../../../briefs/plans/fronts.js";
import { headRef } from "../../base/ledger/delivery-state.js";
import { keysIn } from "../../base/trailers.js";
import { followLocally } from "../../features/delivery/commits/push-commits.js";
import { withCheckout } from "../../features/delivery/with-checkout.js";
import type { RepoContext } from "../context.js";
import { checkTree } from "./check-tree.js";
import { combine } from "./combine.js";
import { moveTip } from "./move-tip.js";

/** The last tip and base that would not go together, so that they are not gated and reported at every look. */
const failedMerges = new WeakMap<RepoContext, string>();

/** Marks the lines that the branch has already as merged, so that a fresh clone pays for nothing twice. */
export async function findDoneLines(place: RepoContext): Promise<void> {
  const { run } = place;
  if (run.isOneShot || run.record.isFresh) return;
  // Of a line that has landed in this run, the ledger knows more than the trailers do.
  const landed = new Set(run.ledger.landings().map(({ line }) => line));
  const untouched = run.openSpecs().filter(({ id }) => {
    const { state, wordsMerged, words } = run.line(id);
    return run.isHere(id) && !landed.has(id) && state === "waiting" && wordsMerged === undefined && words.length === 0;
  });
  if (untouched.length === 0) return;
  const keys = await keysInTip(place);
  const done = untouched.filter((spec) => keys.has(lineKey(run.record.plan.goal, spec)));
  run.transaction(() => {
    for (const { id } of done) run.send(id, { type: "found" });
  });
  // They may be only on the remote's copy of the branch, and the run is about to say that this one has them.
  const { settings, origin, landings } = run.record;
  if (done.length > 0 && settings.deliver === "branch" && settings.branch && landings === 0 && !place.team) {
    if (origin.baseline === (await place.repo.resolve(place.remote.trackingRef(settings.branch))))
      await withCheckout(place, () => followLocally(place, origin.baseline));
  }
}

/** Looks for the lines of other fronts that this one's wait for. When the base has some, the tip takes the base in. */
export async function findArrivals(place: RepoContext, signal: AbortSignal): Promise<void> {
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
  if (awaited().length === 0 || run.settings.deliver === "files" || run.settings.deliver === "commit") return;

  const { name } = run.record.origin;
  if (name.startsWith(`${place.remote.name}/`))
    await place.remote.fetchIfReachable([name.slice(place.remote.name.length + 1)]);
  const base = await repo.resolve(`${name}^{commit}`);
  const keys = base ? await keysIn(repo, [base]) : new Set<string>();
  if (
    base &&
    awaited().some((key) => keys.has(key)) &&
    (await place.tipQueue.add(() => mergeBase(place, base, signal)))
  )
    note(keys);
}

async function keysInTip(place: RepoContext): Promise<Set<string>> {
  const { run, repo } = place;
  // A snapshot of the checkout has the files of its commits, but is not their descendant.
  const head = run.settings.deliver === "files" ? await repo.resolve("HEAD") : await twinOfTip(place);
  return keysIn(repo, [run.record.tip, ...(head ? [head] : [])]);
}

/** The head of the run's branch, if it has the tip's files. Its commits, not the tip's, are what people merge. */
async function twinOfTip({ run, repo }: RepoContext): Promise<string | undefined> {
  const { deliver } = run.settings;
  const head =
    deliver !== "files" && run.record.delivered[deliver] && (await repo.resolve(headRef(run.record, deliver)));
  return head && (await repo.treeOf(head)) === (await repo.treeOf(run.record.tip)) ? head : undefined;
}

async function mergeBase(place: RepoContext, merges: string, signal: AbortSignal): Promise<boolean> {
  const { run, repo } = place;
  const { tip: parent, origin } = run.record;
  if (failedMerges.get(place) === parent + merges) return false;
  const fail = (why: string, output?: string): false => {
    failedMerges.set(place, parent + merges);
    run.warn(
      `${origin.name} has lines that this front waits for, but ${why}. Merge it into the front's branch yourself, then run again.`,
      output,
    );
    return false;
  };
  const ours = [parent, (await twinOfTip(place)) ?? []].flat();
  const fork = (await repo.forkPoint([merges, ...ours])) ?? origin.baseline;
  const { tree, conflicts } = await combine(place, { base: fork, ours: parent, theirs: merges }, signal);
  if (conflicts.length > 0) return fail(`it conflicts in ${listSome(conflicts)}`);
  const title = `Merge ${origin.name}`;
  const commit = await repo.commit({ tree, parents: [parent, merges], message: title });
  const { failure } = await checkTree(place, { from: parent, commit, signal });
  if (failure) return fail(`${failure.command}${failure.whose} fails on the two together`, failure.output);
  const obstacle = await moveTip(place, parent, [{ line: "", title, parent, commit, merges }], [], signal);
  if (obstacle) return obstacle === "overtaken" ? mergeBase(place, merges, signal) : fail(obstacle.reason);
  run.info(`Took in ${origin.name}, which has lines that this front waits for.`);
  return true;
}
