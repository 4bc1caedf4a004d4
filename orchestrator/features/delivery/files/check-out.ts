import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CheckoutConfig } from "../../../base/git/checkout-config.js";
import { statsOf } from "../../../base/git/on-disk.js";
import { ruleFilesFor } from "../../../base/git/paths.js";
import type { Change, Repository } from "../../../base/git/repository.js";
import { joinNul } from "../../../base/git/run-git.js";
import { WorkingTree } from "../../../base/git/working-tree.js";

/** Writes the `after` side of each change into a new folder, through the filters of the user's checkout. */
export async function checkOut(
  repo: Repository,
  config: CheckoutConfig,
  writes: Change[],
  folder: string,
): Promise<void> {
  mkdirSync(folder);
  const entries = writes.flatMap(({ path, after }) => (after ? [`${after.mode} ${after.oid}\t${path}`] : []));
  if (entries.length === 0) return;
  copyUnchangedAttributes(repo.root, folder, writes);
  const settings = ["core.sparseCheckout=false", ...filtersRunInCheckout(config)];
  const stage = new WorkingTree(folder, repo.gitDir, `${folder}.index`, settings);
  await stage.git(["update-index", "-z", "--index-info"], { input: joinNul(entries) });
  await stage.git(["checkout-index", "--all"], { env: { AUTOBUILD_CHECKOUT: repo.root } });
}

/** Git reads changed `.gitattributes` files from the staging index, so the rules are those that hold after the delivery. */
function copyUnchangedAttributes(root: string, folder: string, writes: Change[]): void {
  const changed = new Set(writes.map(({ path }) => path));
  const staged = writes.filter(({ after }) => after).map(({ path }) => path);
  for (const path of ruleFilesFor(staged, ".gitattributes")) {
    if (changed.has(path) || !statsOf(root, path)?.isFile()) continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    copyFileSync(join(root, path), join(folder, path));
  }
}

/** A filter may name its script or its key by a path from the top of the checkout. */
function filtersRunInCheckout({ filters }: CheckoutConfig): string[] {
  const enter = 'cd "$AUTOBUILD_CHECKOUT" || exit; GIT_WORK_TREE=$PWD; unset GIT_INDEX_FILE';
  return [...filters].map(([key, command]) => `${key}=${enter}; ${command}`);
}
