import { existsSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { Location } from "../git/locate.js";
import type { Ledger } from "./ledger.js";
import type { RunRecord } from "./records.js";

/** The runs that began in a checkout, and those whose own checkout is gone, as after a move. */
export function ownRuns(runs: RunRecord[], root: string): RunRecord[] {
  return runs.filter(({ checkout }) => checkout === root || !existsSync(checkout));
}

/** Git gives a removed worktree's name to a new one, so a linked one also goes by when it was made. */
export function worktreeOf({ commonDir, gitDir }: Location): string {
  return gitDir === commonDir ? "main" : `${basename(gitDir)} ${statSync(join(gitDir, "commondir")).mtimeMs}`;
}

/** After a checkout has moved, gives its runs and the plans inside it their new paths, so that nothing is built twice. */
export function followMove(ledger: Ledger, location: Location): void {
  const { root } = location;
  const here = worktreeOf(location);
  for (const { id, checkout, worktree, source } of ledger.runs()) {
    if (worktree !== here || existsSync(checkout)) continue;
    const isInside = source.kind === "file" && source.path.startsWith(`${checkout}/`);
    const moved = isInside ? { ...source, path: join(root, relative(checkout, source.path)) } : source;
    const run = ledger.of(id);
    ledger.transaction(() => run.saveRecord({ ...run.record(), checkout: root, source: moved }));
  }
}
