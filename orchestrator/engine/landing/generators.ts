import { dirname } from "node:path";
import { matcher } from "../../../briefs/common/globs.js";
import type { GateFailure } from "../../../briefs/roles/setbacks.js";
import { isLockfile } from "../../base/git/file-kinds.js";
import type { RunState } from "../../base/ledger/run-state.js";
import { whilePinned } from "../../base/ledger/while-pinned.js";
import type { RepoContext } from "../context.js";

export type Made = { tree: string; failure?: undefined } | { tree?: undefined; failure: GateFailure };

export function isGenerated(run: RunState, path: string): boolean {
  return matcher(Object.keys(run.settings.regenerate))(path);
}

/** Runs the `regenerate` commands of these files on a tree, and takes only those files from what they write. */
export async function runGenerators(
  place: RepoContext,
  tree: string,
  paths: string[],
  signal: AbortSignal,
): Promise<Made> {
  // Setup would refuse a stale lockfile, whose command needs none. Other generators need their tools, so they come second.
  const locked = await runInSlot(place, tree, paths.filter(isLockfile), signal);
  const others = paths.filter((path) => !isLockfile(path));
  return locked.failure ? locked : runInSlot(place, locked.tree, others, signal);
}

async function runInSlot(place: RepoContext, tree: string, paths: string[], signal: AbortSignal): Promise<Made> {
  if (paths.length === 0) return { tree };
  const { repo, run, gates } = place;
  const rules = Object.entries(run.settings.regenerate);
  const jobs = new Map(
    paths.map((path) => {
      const job = { folder: dirname(path), command: rules.find(([glob]) => matcher([glob])(path))?.[1] as string };
      return [JSON.stringify(job), job];
    }),
  );
  const commit = await repo.commit({ tree, parents: [], message: "To regenerate" });
  return whilePinned(place, [commit], () =>
    gates.inSlot(async (slot): Promise<Made> => {
      await slot.checkOut(commit);
      if (!paths.every(isLockfile)) await slot.setUp(tree, signal);
      for (const { folder, command } of jobs.values()) {
        const failure = await slot.run(command, { folder, signal });
        if (failure) return { failure };
      }
      return { tree: await slot.files.writeTree(paths) };
    }, signal),
  );
}
