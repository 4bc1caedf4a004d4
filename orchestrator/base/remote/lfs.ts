import { existsSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import type { Repository } from "../git/repository.js";

/** Whether Git LFS is set up for the repository, and has content that a push may need to upload. */
export async function hasLfsContent(repo: Repository): Promise<boolean> {
  const { stdout } = await repo.git(["config", "--get-regexp", "^(filter\\.lfs\\.|lfs\\.storage$)"], { allow: [1] });
  const storage = [...stdout.matchAll(/^lfs\.storage (.+)$/gm)].at(-1)?.[1] ?? "lfs";
  const objects = resolve(repo.commonDir, storage, "objects");
  return /^filter\./m.test(stdout) && existsSync(objects) && readdirSync(objects).length > 0;
}
