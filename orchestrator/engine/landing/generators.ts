import { dirname } from "node:path";
import { matcher } from "../../../briefs/common/globs.js";
import { isLockfile } from "../../base/git/file-kinds.js";
import type { RunState } from "../../base/ledger/run-state.js";
import { whilePinned } from "../../base/ledger/while-pinned.js";
import type { Generated } from "../../work/executor.js";
import type { RepoContext } from "../context.js";

export function isGenerated(run: RunState, path: string): boolean {
  return matcher(Object.keys(run.settings.regenerate))(path);
}

/** Runs the `regenerate` commands of these files on a tree, and takes only those files from what they write. */
export async function runGenerators(
  place: RepoContext,
  tree: string,
  paths: string[],
  signal: AbortSignal,
): Promise<Generated> {
  // Setup would refuse a stale lockfile, whose command needs none. Other generators need their tools, so they come second.
  const locked = await generate(place, tree, paths.filter(isLockfile), signal);
  const others = paths.filter((path) => !isLockfile(path));
  return locked.failure ? locked : generate(place, locked.tree, others, signal);
}

async function generate(place: RepoContext, tree: string, paths: string[], signal: AbortSignal): Promise<Generated> {
  if (paths.length === 0) return { tree };
  const { repo, run, gates, executor } = place;
  const rules = Object.entries(run.settings.regenerate);
  const distinct = new Map(
    paths.map((path) => {
      const each = { folder: dirname(path), command: rules.find(([glob]) => matcher([glob])(path))?.[1] as string };
      return [JSON.stringify(each), each];
    }),
  );
  const commit = await repo.commit({ tree, parents: [], message: "To regenerate" });
  const job = { commit, needsSetup: !paths.every(isLockfile), commands: [...distinct.values()], files: paths };
  return whilePinned(place, [commit], () => gates.inTurn(() => executor.generate(job, signal), signal));
}
