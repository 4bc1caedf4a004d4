import { together } from "../../../briefs/common/together.js";
import type { Repository } from "../git/repository.js";
import type { RunState } from "./run-state.js";

/**
 * What each of a run's numbered pins holds, and how many callers need it. A number is used again, so there are only a
 * few.
 */
const pins = new WeakMap<Repository, { objects: string; users: number; set: Promise<void> }[]>();

/** Keeps commits or trees that no ref leads to from `git gc`, while `work` waits for a slot or a command. */
export async function whilePinned<Result>(
  { run, repo }: { run: RunState; repo: Repository },
  objects: string[],
  work: () => Promise<Result>,
): Promise<Result> {
  const held = pins.get(repo) ?? [];
  pins.set(repo, held);
  let pin = held.find((each) => each.users > 0 && each.objects === objects.join());
  if (!pin) {
    const free = held.findIndex(({ users }) => users === 0);
    const number = free < 0 ? held.length : free;
    const set = commitHolding(repo, objects).then((commit) => repo.pin(run.ref(`waiting/${number}`), commit));
    pin = { objects: objects.join(), users: 0, set };
    held[number] = pin;
  }
  pin.users++;
  try {
    await pin.set;
    return await work();
  } finally {
    pin.users--;
  }
}

/** One commit from which all of these commits and trees can be reached. */
export async function commitHolding(repo: Repository, objects: string[]): Promise<string> {
  const wrap = (tree: string, parents: string[]): Promise<string> => repo.commit({ tree, parents, message: "Pinned" });
  const commits = await together(
    [...new Set(objects)].map(async (object) => ((await repo.treeOf(object)) === object ? wrap(object, []) : object)),
  );
  const first = commits[0] as string;
  return commits.length === 1 ? first : wrap(await repo.treeOf(first), commits);
}
