import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { CheckoutConfig } from "../../../base/git/checkout-config.js";
import { statsOf } from "../../../base/git/on-disk.js";
import type { Change, Repository } from "../../../base/git/repository.js";
import { joinNul, splitNul } from "../../../base/git/run-git.js";
import { checkOut } from "./check-out.js";
import type { Conflicts } from "./file-change.js";

/** Files that hold more than the snapshot got: a clean filter may drop a notebook's outputs, or a local secret. */
export async function findLossyFilters(repo: Repository, config: CheckoutConfig, writes: Change[]): Promise<Conflicts> {
  // LFS loses nothing, is set up on most machines, and is slow to ask.
  const drivers = new Set([...config.filters.keys()].map((key) => key.slice("filter.".length, key.lastIndexOf("."))));
  drivers.delete("lfs");
  const lossy: Conflicts = new Map();
  if (drivers.size === 0) return lossy;

  const replaced = writes.filter(({ path, before }) => before && statsOf(repo.root, path)?.isFile());
  const input = joinNul(replaced.map(({ path }) => path));
  const fields = splitNul((await repo.git(["check-attr", "-z", "--stdin", "filter"], { input })).stdout);
  const filtered = replaced.flatMap(({ path, before }, at) =>
    before && drivers.has(fields[at * 3 + 2] ?? "") ? [{ path, after: before }] : [],
  );
  const folder = repo.scratchPath();
  try {
    await checkOut(repo, config, filtered, folder);
    for (const { path, after } of filtered) {
      const onDisk = readFileSync(join(repo.root, path));
      if (withoutReturns(onDisk) === withoutReturns(readFileSync(join(folder, path)))) continue;
      if ((await repo.read(after.oid))?.equals(onDisk)) continue;
      lossy.set(path, "its clean filter hides some of it from git, and that part would be lost");
    }
  } catch (error) {
    for (const { path } of filtered) lossy.set(path, `its filter failed: ${(error as Error).message}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return lossy;
}

function withoutReturns(bytes: Buffer): string {
  return bytes.toString("latin1").replaceAll("\r\n", "\n");
}
