import { type Advice, advice, command } from "../../../briefs/common/advice.js";
import { UserError } from "../../../briefs/common/user-error.js";
import type { DeliveryMode, Settings } from "../../../briefs/settings/settings.js";
import { SettingsFile } from "../../../briefs/settings/settings-schema.js";
import { branchName } from "../../base/git/refs.js";
import { targetRef } from "../../base/ledger/delivery-state.js";
import type { RunRecord } from "../../base/ledger/records.js";
import { planNameOf } from "../../base/ledger/source.js";
import type { RepoContext } from "../../engine/context.js";
import { withBaseAndBranch } from "./commits/choose-branch.js";
import { checkDestination } from "./commits/commit-config.js";

/** Makes `mode` the run's way of delivering, and `named` its branch. */
export async function changeDelivery(all: readonly RepoContext[], mode: DeliveryMode, named?: string): Promise<void> {
  const { run } = all[0] as RepoContext;
  if (!named && all.every((place) => place.run.settings.deliver === mode)) return;
  if (named) for (const place of all) checkNewBranch(place.run.record, mode, named);
  const { flags, source, front } = run.record;
  const changed: [RepoContext, Settings][] = [];
  for (const place of all) {
    const { settings } = place.run;
    // The run has its base already; a branch that it has delivered to keeps its name.
    const branch = named ?? (place.run.record.delivered.branch && branchName(targetRef(place.run.record, "branch")));
    const next = await withBaseAndBranch(
      place.repo,
      { ...settings, ...(branch && { branch }), deliver: mode },
      { source: planNameOf(source), front },
      settings,
    );
    await checkDestination(place.repo, next);
    changed.push([place, next]);
  }
  // A branch to start from means nothing to `files`, and the flags would refuse each other.
  const kept =
    mode === "files" ? { ...flags, base: undefined, branch: undefined } : { ...flags, ...(named && { branch: named }) };
  run.transaction(() => {
    run.update({ flags: { ...kept, deliver: mode } });
    for (const [place, settings] of changed)
      place.run.update({ settings, delivered: deliveredTo(place.run.record, named) });
  });
}

/** A branch of another name has none of the work yet. */
function deliveredTo(record: RunRecord, named: string | undefined): RunRecord["delivered"] {
  const { branch: _, ...others } = record.delivered;
  return named && `refs/heads/${named}` !== targetRef(record, "branch") ? others : record.delivered;
}

function checkNewBranch(record: RunRecord, mode: DeliveryMode, name: string): void {
  const refuse = (problem: string, fix: string | Advice): never => {
    throw new UserError({ code: "bad-branch", problem, fix });
  };
  if (!SettingsFile.safeParse({ branch: name }).success)
    refuse(`git takes no branch named "${name}".`, "Use a name such as feature/export.");
  if (mode === "files" || mode === "commit")
    refuse(
      `Delivery as ${mode} has no branch of its own.`,
      advice`Use: ${command("deliver", "branch", "--branch", "NAME")}`,
    );
  const isPushed = record.settings.team !== undefined || (mode === "pr" && record.delivered.pr !== undefined);
  if (isPushed && `refs/heads/${name}` !== targetRef(record, "branch"))
    refuse("Others know this run's branch by its name.", 'Start a new run, with "branch" in its plan.');
}
