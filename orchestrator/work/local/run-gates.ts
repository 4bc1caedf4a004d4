import type { GateFailure } from "../../../briefs/roles/setbacks.js";
import type { GateEvent, GateJob } from "../executor.js";
import type { Slot } from "../worktrees/slot.js";

/** One round of gates in a slot, from a clean checkout to the first failure. */
export async function runGates(
  slot: Slot,
  { commit, beside, commands, leftovers }: GateJob,
  signal: AbortSignal,
  onEvent: (event: GateEvent) => void,
): Promise<GateFailure | undefined> {
  const left = leftovers?.of === slot.checkoutId ? await looseFiles(slot) : undefined;
  await slot.checkOut(commit, commit, beside);
  const setupFailure = await slot.setUp(commit, signal);
  if (setupFailure) return setupFailure;
  // Setup may have rebuilt tracked files.
  const setUpTree = await slot.withSetupEdits(commit);
  const hasNoLeftovers = left !== undefined && (await areAllThere(slot, left));
  if (hasNoLeftovers) onEvent({ type: "no-leftovers" });

  for (const command of commands) {
    if (hasNoLeftovers && leftovers?.skip.includes(command)) continue;
    onEvent({ type: "started", command });
    const failure = await slot.run(command, { signal });
    if (failure) return failure;
    // The next gate must see the tree that merges, not what a formatter or a generator has made of it.
    onEvent({ type: "passed", command, rewrote: await slot.files.revertEdits(setUpTree) });
  }
  return undefined;
}

async function areAllThere(slot: Slot, paths: string[]): Promise<boolean> {
  const present = new Set(await looseFiles(slot));
  return paths.every((path) => present.has(path));
}

async function looseFiles({ files }: Slot): Promise<string[]> {
  const { untracked, nested, ignored } = await files.scan();
  return [...untracked, ...nested, ...ignored, ...(await files.untrackedFolders())];
}
