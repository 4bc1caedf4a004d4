import { basename, join, relative } from "node:path";
import { packagesIn, realPath } from "../../../../runners/process/environment.js";
import type { Repository } from "../../../base/git/repository.js";
import { type Inventory, isLink } from "./inventory.js";

/** Why a link that setup made would show a gate the user's own sources in place of the tree's, if one would. */
export async function findLinkToCheckout(
  repo: Repository,
  tree: string,
  root: string,
  made: Inventory,
): Promise<string | undefined> {
  const [checkout, slot] = [realPath(repo.root), realPath(root)];
  const links = [...made].flatMap(([path, stamp]) => (isLink(stamp) ? join(root, path) : []));
  // A linked node_modules brings along its own links to workspace packages.
  const brought = links.filter((link) => basename(link) === "node_modules").flatMap(packagesIn);
  for (const link of [...links, ...brought]) {
    const target = realPath(link);
    const path = relative(checkout, target);
    if (path.startsWith("..") || !relative(slot, target).startsWith("..")) continue;
    if (await repo.resolve(`${tree}:${path}`))
      return `${relative(root, link)} leads to ${target}, in your own checkout, so gates would test that in place of the change. Make it a relative link within the repository, or install a copy.`;
  }
  return undefined;
}
