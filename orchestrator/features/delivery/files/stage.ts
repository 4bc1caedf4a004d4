import { chmodSync, type Stats } from "node:fs";
import { join } from "node:path";
import { statsOf } from "../../../base/git/on-disk.js";
import type { Repository } from "../../../base/git/repository.js";
import { checkOut } from "./check-out.js";
import { stagedIn } from "./journal.js";
import type { FilesPlan } from "./plan.js";

/** Writes the new files under a work folder, exactly as they are to appear in the checkout. Returns where. */
export async function stageFiles(repo: Repository, { writes, config }: FilesPlan, workFolder: string): Promise<string> {
  const folder = stagedIn(workFolder);
  await checkOut(repo, config, writes, folder);
  for (const { path, before, after } of writes) {
    if (!after) continue;
    const [old, staged] = [before && statsOf(repo.root, path), statsOf(folder, path)];
    if (!staged) throw new Error(`git refuses to write ${path}`);
    if (!old?.isFile() || !staged.isFile()) continue;
    const mode = before?.mode === after.mode ? old.mode : withExecutableBitsOf(staged, old);
    if (mode !== staged.mode) chmodSync(join(folder, path), mode);
  }
  return folder;
}

/** Only those who could read the old file may run the new one. */
function withExecutableBitsOf(staged: Stats, old: Stats): number {
  return (old.mode & ~0o111) | (staged.mode & ((old.mode & 0o444) >> 2));
}
