import { join, relative } from "node:path";
import type { DeliveryMode } from "../../../briefs/settings/settings.js";
import type { Repository } from "../../base/git/repository.js";
import { filesBase } from "../../base/ledger/delivery-state.js";
import { placesOf } from "../../base/ledger/places.js";
import type { DeliveryProblem } from "../../base/ledger/records.js";
import type { RunLedger } from "../../base/ledger/run-ledger.js";
import { RunState } from "../../base/ledger/run-state.js";
import { landingsToReplay } from "../../base/lost-work.js";
import { mergeSources } from "../../engine/landing/combine.js";
import { checkoutObstacle, collision } from "./checkout-problems.js";
import { conflictOnBranch } from "./commits/commit-landings.js";
import { startOfCommits } from "./commits/deliver-commits.js";
import { type FileChange, previewFiles } from "./files/deliver-files.js";
import { filesTarget } from "./files-target.js";
import { UserOverlap } from "./user-overlap.js";

export interface Preview {
  changes: FileChange[];
  /** Why the delivery would write nothing. */
  held?: DeliveryProblem | undefined;
}

/** What a delivery would do. It runs no hook and no gate, and changes nothing. */
export async function previewDelivery(
  home: Repository,
  ledger: RunLedger,
  mode: DeliveryMode | undefined,
): Promise<Preview> {
  const all: Preview = { changes: [] };
  const run = new RunState(ledger);
  for (const [name, { checkout, settings }] of placesOf(ledger.record())) {
    const repo = name === undefined ? home : await home.neighbour(checkout);
    const { changes, held } = await previewIn(repo, run.in(name), mode ?? settings.deliver);
    all.changes.push(
      ...changes.map((change) => ({ ...change, path: join(relative(home.root, repo.root), change.path) })),
    );
    all.held ??= held;
  }
  return all;
}

async function previewIn(repo: Repository, run: RunState, mode: DeliveryMode): Promise<Preview> {
  const { record, ledger } = run;
  const isOwnBranch = mode === "branch" || mode === "pr";
  if (record.landings === 0 || record.settings.team) return { changes: [] };
  const commits = mode === "files" ? undefined : { mode, ...(await startOfCommits(repo, record, mode)) };
  const pending = commits
    ? await landingsToReplay(repo, ledger, commits.mode, commits)
    : ledger.landings(record.delivered.files?.landings ?? 0);
  if (pending.length === 0) return { changes: [] };
  const obstacle = isOwnBranch ? undefined : await checkoutObstacle(repo, record.origin);
  if (obstacle) return { changes: [], held: obstacle };

  const share = new UserOverlap({ repo, run }, mode);
  const base = commits?.start ?? filesBase(record);
  let target = base;
  if (!commits) {
    const found = await filesTarget(repo, base, pending);
    if (typeof found !== "string") return { changes: [], held: found };
    target = await share.keptIn(found, pending);
  } else {
    for (const landing of pending) {
      const { line, parent, commit } = landing;
      const theirs = await share.keptIn(commit, [landing]);
      const { tree, conflicts } = await mergeSources({ repo, run }, { base: parent, ours: target, theirs });
      const held = conflicts.length > 0 && conflictOnBranch(line, conflicts);
      if (held) return { changes: held.files.map((file) => ({ ...file, action: "conflict" })), held };
      target = tree;
    }
  }
  const changes: FileChange[] = isOwnBranch
    ? (await repo.changes(base, target)).map(({ path, before, after }) => ({
        path,
        action: before ? (after ? "change" : "delete") : "add",
      }))
    : await previewFiles(repo, { base, target, drivers: record.origin.baseline });
  // Git does not move a branch under a file that has uncommitted edits, even where they would merge.
  const seen = changes.map(
    (change): FileChange =>
      mode === "commit" && change.action === "merge" && !record.delivered.files
        ? { ...change, action: "conflict", why: "you have uncommitted edits to it" }
        : change,
  );
  return { changes: seen, held: seen.some(({ action }) => action === "conflict") ? collision(seen) : undefined };
}
