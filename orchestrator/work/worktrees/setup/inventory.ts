import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { RootFiles } from "../../../base/detection/root-files.js";
import { runGit, splitNul } from "../../../base/git/run-git.js";
import type { WorkingTree } from "../../../base/git/working-tree.js";

/** Untracked paths, each folder before what is in it, with a stamp that any write changes. */
export type Inventory = Map<string, string>;

export const FOLDER = "folder";
/** A cache, which is never looked into. */
export const KEPT = "kept";
const LINK = "link ";

/** Python checks these against the installed sources, and every gate would have to compile them again. */
const INSTALLED_BYTECODE = /\/site-packages\/(.*\/)?__pycache__$/;
const PATHS_PER_TURN = 5_000;

/** The topmost paths that hold nothing tracked, whatever the ignore rules say. */
export async function untrackedRoots(files: WorkingTree): Promise<string[]> {
  const list = ["ls-files", "-z", "--others", "--directory"];
  const paths = splitNul((await files.git(list)).stdout);
  for (const folder of submodulesIn(files.path, ".")) {
    const { stdout } = await runGit(list, { cwd: join(files.path, folder) });
    paths.push(...splitNul(stdout).map((path) => `${folder}/${path}`));
  }
  return paths.map((path) => path.replace(/\/$/, ""));
}

function submodulesIn(root: string, folder: string): string[] {
  if (!existsSync(join(root, folder, ".gitmodules"))) return [];
  return [...new RootFiles(join(root, folder)).text(".gitmodules").matchAll(/^\s*path = (.+)$/gm)]
    .map(([, path = ""]) => join(folder, path))
    .filter((path) => path !== folder && !path.startsWith("..") && existsSync(join(root, path, ".git")))
    .flatMap((path) => [path, ...submodulesIn(root, path)]);
}

export async function takeInventory(root: string, paths: string[], kept = new Set<string>()): Promise<Inventory> {
  const inventory: Inventory = new Map();
  const pending = [...paths];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const stamp = kept.has(path) ? KEPT : stampOf(`${root}/${path}`);
    if (stamp === undefined || (stamp === FOLDER && INSTALLED_BYTECODE.test(path))) continue;
    inventory.set(path, stamp);
    if (stamp === FOLDER) for (const name of namesIn(`${root}/${path}`)) pending.push(`${path}/${name}`);
    if (inventory.size % PATHS_PER_TURN === 0) await nextTurn();
  }
  return inventory;
}

export function stampOf(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) return stats && FOLDER;
  // pnpm and uv link files from a store, and an install in any other folder changes their ctime.
  const changedAt = stats.nlink > 1 ? stats.mtimeMs : stats.ctimeMs;
  const stamp = `${stats.ino} ${stats.mode} ${stats.size} ${Math.round(changedAt * 1000)}`;
  return stats.isSymbolicLink() ? LINK + stamp : stamp;
}

export function isLink(stamp: string): boolean {
  return stamp.startsWith(LINK);
}

/** Empty for a folder that cannot be read, such as a service's data folder. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
