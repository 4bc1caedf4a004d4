import { listSome } from "../../../../briefs/common/text.js";
import { type GateFailure, type Setback, secretsAdded } from "../../../../briefs/roles/setbacks.js";
import { fileEdits } from "../../../base/git/file-edits.js";
import type { Repository } from "../../../base/git/repository.js";
import { targetRef } from "../../../base/ledger/delivery-state.js";
import type { RepoContext } from "../../../engine/context.js";
import { leaksIn } from "../../../engine/evidence/inspect.js";
import { commitConfigOf } from "./commit-config.js";
import { type HookSlot, type HookView, hasHook, withHookSlot } from "./hooks.js";

const ADD_PLAIN_FILE = "echo text >autobuild-probe.txt && git add --force autobuild-probe.txt";

export type PreCommitResult =
  /** The files to commit, which the hook may have mended. */
  | { tree: string }
  /** What is wrong with the change. */
  | { setback: Setback }
  /** The hook refuses any commit here: it is broken, or objects to the branch. */
  | { refusesAll: GateFailure };

/** What the hook made of each view that it passed, so that delivery does not run it again after landing has. */
const passed = new WeakMap<RepoContext, Map<string, string>>();

/** For approved work that is about to land. What no builder can mend is left for delivery, which waits for a person. */
export async function beforeLanding(
  place: RepoContext,
  { line, parent, tree }: { line: string; parent: string; tree: string },
  signal: AbortSignal,
): Promise<{ tree: string } | { setback: Setback }> {
  const { record, settings } = place.run;
  if (settings.attempts === 0) return { tree };
  const result = await preCommit(place, line, { ref: targetRef(record, settings.deliver), head: parent, tree }, signal);
  return "refusesAll" in result ? { tree } : result;
}

/** Has the user's pre-commit hook judge a line's change. */
export async function preCommit(
  place: RepoContext,
  line: string,
  view: HookView,
  signal: AbortSignal,
): Promise<PreCommitResult> {
  const { repo, run } = place;
  if (!hasHook(await commitConfigOf(repo), "pre-commit")) return { tree: view.tree };
  const passes = passed.get(place) ?? new Map<string, string>();
  passed.set(place, passes);
  const parent = `${view.ref} ${await repo.treeOf(view.head)}`;
  const known = passes.get(`${parent} ${view.tree}`);
  if (known && (await repo.resolve(known))) return { tree: known };

  run.activity(line, "your pre-commit hook");
  const result = await withHookSlot(place, view, signal, (slot) => judge(repo, slot, view));
  if (!("tree" in result)) return result;
  const { tree } = result;
  if (tree !== view.tree) {
    const setback = await faultOfEdits(place, view, tree);
    if (setback) return { setback };
    run.info("hook-edits", `Your pre-commit hook changed ${listSome(await repo.changedPaths(view.tree, tree))}.`, {
      line,
    });
  }
  passes.set(`${parent} ${view.tree}`, tree).set(`${parent} ${tree}`, tree);
  return result;
}

async function judge(repo: Repository, slot: HookSlot, view: HookView): Promise<PreCommitResult> {
  let refusal = await slot.runHook("pre-commit");
  // Trying it on other files would only hang again.
  if (refusal?.timedOutAfter) return { refusesAll: refusal };
  // Fixers edit the files and fail, and leave it to the user to add those and try again.
  if (refusal) await slot.run("git add --update");
  if (refusal && (await slot.stagedTree(view.head)) !== view.tree) refusal = await slot.runHook("pre-commit");
  if (!refusal) return { tree: await slot.stagedTree(view.head) };
  if (await refusesOthers(repo, slot, view)) return { refusesAll: refusal };
  const advice =
    "The user's pre-commit hook ran on the change, with its files staged. Fix what it reports; do not weaken the hook.";
  return { setback: { kind: "hook", reason: "the pre-commit hook refused it", advice, output: refusal.output } };
}

/** Whether the hook also refuses commits that lack the change. Some hooks fail on an empty one, so that alone does not tell. */
async function refusesOthers(repo: Repository, slot: HookSlot, view: HookView): Promise<boolean> {
  await slot.checkOut({ ...view, tree: await repo.treeOf(view.head) });
  if (!(await slot.runHook("pre-commit"))) return false;
  return Boolean((await slot.run(ADD_PLAIN_FILE)) ?? (await slot.runHook("pre-commit")));
}

/** A hook may mend a change, but not drop a file from it, or bring a secret in. */
async function faultOfEdits(
  place: RepoContext,
  { head, tree }: HookView,
  mended: string,
): Promise<Setback | undefined> {
  const { repo } = place;
  const kept = new Set(await repo.changedPaths(head, mended));
  const undone = (await repo.changes(head, tree)).filter(({ path }) => !kept.has(path));
  const dropped: string[] = [];
  for await (const { path, oldText, newText } of fileEdits(repo, undone)) {
    const isOnlyLayout = oldText !== newText && oldText.replace(/\s/g, "") === newText.replace(/\s/g, "");
    if (!isOnlyLayout || kept.size === 0) dropped.push(path);
  }
  if (dropped.length > 0) {
    return {
      kind: "hook",
      reason: `the pre-commit hook takes its change to ${listSome(dropped)} out of the commit`,
      advice:
        "The hook puts those files back as they are in HEAD. Leave them so, or change them in a way that it keeps.",
    };
  }
  const leaks = await leaksIn(place, tree, mended);
  return leaks.length > 0 ? secretsAdded(leaks) : undefined;
}
