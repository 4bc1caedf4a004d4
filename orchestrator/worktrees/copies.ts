import type { WorkingTree } from "../git/working-tree.js";
import type { Furnishing } from "./furnishing.js";
import { copyInto } from "./ignored-files.js";
import { removeAll } from "./remove.js";
import type { SlotMemory } from "./slot-memory.js";

/** Gives a slot fresh copies of the user's ignored files that `copy` names. */
export async function bringCopies(
  files: WorkingTree,
  { repo, copies }: Furnishing,
  memory: SlotMemory,
  tree: string,
): Promise<void> {
  const { copied: before } = memory.record;
  const tracked = await repo.pathsIn(tree, copies);
  const copied = copies.filter((path) => !tracked.includes(path));
  removeAll(
    files.path,
    before.filter((path) => !copies.includes(path)),
  );
  if (String(copied) !== String(before)) memory.save({ copied });
  for (const path of copied) copyInto(files.path, repo.root, path);
}
