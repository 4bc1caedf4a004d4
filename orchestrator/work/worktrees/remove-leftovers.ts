import { join } from "node:path";
import { together } from "../../../briefs/common/together.js";
import { isWithin } from "../../base/git/paths.js";
import type { WorkingTree } from "../../base/git/working-tree.js";
import { sortCaches } from "./caches.js";
import { removeAll, removeIfNoFiles } from "./remove.js";
import type { SlotConfig } from "./slot-config.js";
import type { SlotMemory } from "./slot-memory.js";

/** Removes every file that the index, setup, `copy` and `keep` do not account for. Tells whether tracked ones differ. */
export async function removeLeftovers(
  files: WorkingTree,
  { settings }: SlotConfig,
  memory: SlotMemory,
): Promise<boolean> {
  const [{ changed, untracked, nested, ignored }, folders] = await together([files.scan(), files.untrackedFolders()]);
  const { installed, copied, setup } = memory.record;
  const prepared = new Set([...installed, ...copied]);
  const isLeftover = (path: string): boolean => !isWithin(path, prepared);
  const { named, others } = sortCaches(files.path, ignored.filter(isLeftover), settings.keep);
  removeAll(files.path, [...[...untracked, ...nested].filter(isLeftover), ...others]);
  for (const folder of folders.filter((path) => isLeftover(path) && !setup?.folders.includes(path)))
    removeIfNoFiles(join(files.path, folder));
  memory.save({ caches: named });
  return changed.length > 0;
}
