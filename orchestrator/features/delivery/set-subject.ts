import { type Advice, advice, command } from "../../../briefs/common/advice.js";
import { UserError } from "../../../briefs/common/user-error.js";
import { isSettled } from "../../../machines/line.js";
import { modeOf, pushesEachLanding } from "../../base/delivery-modes.js";
import { lostWork } from "../../base/lost-work.js";
import { type RepoContext, repoOf } from "../../engine/context.js";
import { commitKey } from "./commits/message.js";

/** Sets the subject of the commit whose message a hook refused or, failing that, of a line's next commit. */
export async function setSubject(
  repos: readonly RepoContext[],
  named: string | undefined,
  text: string,
): Promise<void> {
  const refusedIn = repos.find(({ run }) => run.record.refusedMessage !== undefined);
  const [only, ...others] = (repos[0] as RepoContext).run.lines.keys();
  const line = named ?? (refusedIn || others.length > 0 ? undefined : only);
  const place = line === undefined ? refusedIn : repoOf(repos, line);
  if (!place) throw refused("This run has more than one line.", "Name the one whose subject it is, with --line ID.");
  const { run } = place;
  const { refusedMessage, subjects } = run.record;
  const isRefused = refusedMessage !== undefined && (line === undefined || refusedMessage.startsWith(`${line} `));
  const key = isRefused ? refusedMessage : await nextCommitOf(place, line ?? "");
  run.update({ subjects: { ...subjects, [key]: text }, ...(isRefused && { refusedMessage: undefined }) });
}

async function nextCommitOf({ run, repo }: RepoContext, line: string): Promise<string> {
  const { delivered, settings, landings } = run.record;
  if (!modeOf(settings).makesCommits)
    throw refused(
      "Files are delivered without a commit.",
      advice`Name a way that commits, such as: ${command("deliver", "commit", "--subject", "TEXT")}`,
    );
  const covered = pushesEachLanding(settings) ? landings : (delivered[settings.deliver]?.landings ?? 0);
  const pending = [...(await lostWork(repo, run.ledger, run.record)), ...run.ledger.landingsToCommit(covered)];
  const next = pending.find((landing) => landing.line === line);
  if (!next && isSettled(run.line(line)))
    throw refused(`"${line}" has no commit left to deliver.`, "Reword a delivered one with git: that is not undone.");
  return commitKey(run.ledger, next ?? { line });
}

function refused(problem: string, fix: string | Advice): UserError {
  return new UserError({ code: "no-subject", problem, fix });
}
