import { ancestors } from "../../base/git/paths.js";
import { type Change, MODE } from "../../base/git/repository.js";
import type { WorkingTree } from "../../base/git/working-tree.js";

/** Git compares each named path with every entry of the index, so naming many is slow. */
const MOST_NAMED = 16;

/**
 * Brings clean files to a tree, touching only the paths that differ. `changes` are those, where they are known.
 * Tells whether it worked; if not, the files may be anywhere in between.
 */
export async function moveFiles(files: WorkingTree, tree: string, changes: Change[] | undefined): Promise<boolean> {
  if (changes?.length === 0) return true;
  // Naming the paths spares git a walk through the whole tree, which is half of the time in a large one.
  const args =
    changes && areFewAndPlain(changes)
      ? [
          "--literal-pathspecs",
          "restore",
          "-q",
          "-S",
          "-W",
          `--source=${tree}`,
          "--",
          ...changes.map(({ path }) => path),
        ]
      : ["read-tree", "-m", "-u", tree];
  return (await files.git(args, { allow: [1, 128] })).exitCode === 0;
}

/** Regular files that can be written in any order: none takes another's place, even where case does not count. */
function areFewAndPlain(changes: Change[]): boolean {
  if (changes.length > MOST_NAMED) return false;
  const names = new Set(changes.map(({ path }) => path.normalize().toLowerCase()));
  const modes = changes.flatMap(({ before, after }) => [before?.mode ?? [], after?.mode ?? []].flat());
  return (
    names.size === changes.length &&
    modes.every((mode) => mode === MODE.file || mode === MODE.executable) &&
    [...names].every((name) => !name.endsWith(".gitattributes") && !ancestors(name).some((above) => names.has(above)))
  );
}
