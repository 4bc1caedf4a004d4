import { together } from "../../briefs/together.js";
import type { Workshop } from "../controller/workshop.js";
import type { Repository } from "../git/repository.js";

/** The numbers of the pins that are in use. A freed number is used again, so a run has only a few such pins. */
const taken = new WeakMap<Repository, Set<number>>();

/** Keeps commits or trees that no ref leads to from `git gc`, while `work` waits for a slot or a command. */
export async function whilePinned<Result>(
  { run, repo }: Pick<Workshop, "run" | "repo">,
  objects: string[],
  work: () => Promise<Result>,
): Promise<Result> {
  const numbers = taken.get(repo) ?? new Set();
  taken.set(repo, numbers);
  let number = 0;
  while (numbers.has(number)) number++;
  numbers.add(number);
  try {
    await repo.pin(run.ref(`waiting/${number}`), await commitHolding(repo, objects));
    return await work();
  } finally {
    numbers.delete(number);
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
