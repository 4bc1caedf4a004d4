import { accessSync, constants, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CheckoutSnapshot } from "../../../base/git/checkout.js";
import { statsOf } from "../../../base/git/on-disk.js";
import { ancestors } from "../../../base/git/paths.js";
import { type Change, MODE, type Repository } from "../../../base/git/repository.js";
import { contentsOf } from "./disk.js";
import type { Conflicts } from "./file-change.js";

interface Checkout {
  leftOut: CheckoutSnapshot["leftOut"];
  unwatched: Conflicts;
  ignoreCase: boolean;
}

/** Tracked files whose edits git was told not to look for, so that a snapshot holds only the index's version. */
export async function unwatchedFiles(repo: Repository): Promise<Conflicts> {
  const { stdout } = await repo.git(["ls-files", "-v", "-z"]);
  return new Map(
    [...stdout.matchAll(/(?:^|\0)([hsS]) ([^\0]+)/g)].map(([, tag, path = ""]) => [
      path,
      tag === "h" ? "it is marked assume-unchanged" : "it is marked skip-worktree, or is outside the sparse checkout",
    ]),
  );
}

/** The writes that merge cleanly as trees, but would harm something on disk or cannot be made as files. */
export function findCollisions(repo: Repository, writes: Change[], checkout: Checkout): Conflicts {
  const nameOnDisk = (path: string): string => (checkout.ignoreCase ? path.normalize().toLowerCase() : path);
  const deleted = new Set(writes.filter(({ after }) => !after).map(({ path }) => nameOnDisk(path)));
  const isDeleted = (path: string): boolean => deleted.has(nameOnDisk(path));
  const written = new Map(writes.filter(({ after }) => after).map(({ path }) => [nameOnDisk(path), path]));
  const leftOut = new Map(checkout.leftOut.map(({ path, why }) => [path, why]));

  function whyTaken(path: string): string | undefined {
    const twin = written.get(nameOnDisk(path));
    if (twin !== path) return `this file system cannot tell it from ${twin}`;
    for (const folder of ancestors(path)) {
      const stats = statsOf(repo.root, folder);
      if (!stats || (!stats.isDirectory() && isDeleted(folder))) return undefined;
      if (!stats.isDirectory()) return `${folder} is ${stats.isSymbolicLink() ? "a symlink" : "a file"}, not a folder`;
      if (existsSync(join(repo.root, folder, ".git"))) return `${folder} is a repository of its own`;
    }
    const stats = statsOf(repo.root, path);
    if (stats?.isDirectory()) {
      const stranger = contentsOf(repo.root, path).files.find((file) => !isDeleted(file));
      return stranger && `a folder is in its place, holding ${stranger}`;
    }
    if (!stats || isDeleted(path)) return undefined;
    return `a file of yours is in its place, and ${leftOut.get(path) ?? "git ignores it"}`;
  }

  function whyCollides(write: Change): string | undefined {
    const { path, before } = write;
    try {
      const why = whyNeverWritten(repo, write) ?? checkout.unwatched.get(path) ?? (before ? undefined : whyTaken(path));
      if (!why) accessSync(join(repo.root, nearestFolder(repo.root, path)), constants.W_OK);
      return why;
    } catch (error) {
      return `it cannot be written (${(error as NodeJS.ErrnoException).code})`;
    }
  }

  const collisions: Conflicts = new Map();
  for (const write of writes) {
    const why = whyCollides(write);
    if (why) collisions.set(write.path, why);
  }
  return collisions;
}

function whyNeverWritten(repo: Repository, { path, before, after }: Change): string | undefined {
  if ([before?.mode, after?.mode].includes(MODE.submodule)) return "a submodule's commit cannot be delivered as files";
  if (path.includes("\uFFFD")) return "its name is not UTF-8";
  const isOutside = /(^|\/)(\.git|\.\.?)(\/|$)/i.test(path) || join(repo.root, path).startsWith(`${repo.commonDir}/`);
  return isOutside ? "it leads into git's own folder, or out of the checkout" : undefined;
}

function nearestFolder(root: string, path: string): string {
  const folder = dirname(path);
  return folder === "." || statsOf(root, folder)?.isDirectory() ? folder : nearestFolder(root, folder);
}
