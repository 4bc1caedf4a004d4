import { basename, extname } from "node:path";
import { deadlineOf } from "../../briefs/deadline.js";
import type { LineSpec } from "../../briefs/plan.js";
import { locatePlan } from "../../briefs/read-plan.js";
import type { Settings } from "../../briefs/settings.js";
import type { SettingsLayer } from "../../briefs/settings-schema.js";
import { type Line, newLine } from "../../machines/line.js";
import { defaultRunner } from "../../runners/registry.js";
import { Agents } from "../controller/agents.js";
import type { Repository } from "../git/repository.js";
import type { Ledgers } from "../ledger/ledger.js";
import { type Ledger, ledgerFolder } from "../ledger/ledger.js";
import { worktreeOf } from "../ledger/own-runs.js";
import type { Place, RunRecord } from "../ledger/records.js";
import { refuseKeysInCommands } from "../secrets/words.js";
import { confirmDetected } from "../settings/confirm.js";
import { loadSettings } from "../settings/load.js";
import { withNotifyDigested } from "../settings/notify-digest.js";
import { stateFolder } from "../worktrees/state-folder.js";
import { type Asked, allDone, missingPlan, ownPart, readAsked } from "./asked.js";
import { type Intent, markUsed, type StartOptions } from "./intent.js";
import { openPlace } from "./open-place.js";
import { findOwnWork } from "./own-work.js";
import { checkMilestone, refuseMovedLines, refuseNewBase, refuseUngatedMutations } from "./refusals.js";
import { loadRepos, withReposResolved } from "./repositories.js";
import { findResumable } from "./resumable.js";
import { newRunId } from "./run-id.js";
import { withFrontBranch } from "./shared-branch.js";

/** Checks everything that can be checked before work starts, then finds or creates the run. */
export async function prepareRun(
  repo: Repository,
  ledgers: Ledgers,
  options: StartOptions,
  named?: RunRecord,
): Promise<Intent> {
  const own = options.review && (await findOwnWork(repo, options.review));
  const asked: Asked = own ? { plan: own.plan, planSettings: {} } : await readAsked(repo, options, named);
  const find = (ledger: Ledger | undefined): RunRecord | undefined =>
    options.fresh || own ? undefined : (named ?? (ledger && findResumable(ledger, repo.root, asked, options.front)));
  const resumed = find(ledgers.existing());
  if (!resumed && asked.plan?.lines.length === 0) throw allDone(asked);
  const known = resumed && asked.resume && ledgers.open().of(resumed.id).lines();
  if (known) asked.plan = asked.resume?.(known.map(({ spec }) => spec));

  const review = own ? { base: own.base, fix: Boolean(options.review?.fix) } : resumed?.review;
  const { kept: flags, now } = flagsFor(options, { ...(resumed ?? named)?.flags, ...own?.settings });
  const { planPath } = asked;
  // Where the plan's file has gone, these are the stored settings, whose `notify` is only a digest.
  const { notify: _, ...withoutNotify } = asked.planSettings;
  const planLayer = asked.plan ? asked.planSettings : withoutNotify;
  const planSettings = asked.plan ? withNotifyDigested(asked.planSettings) : asked.planSettings;
  const front = named ? named.front : options.front;
  const loadedRepos = await loadRepos(repo, (root, own) => {
    const loaded = loadSettings({
      root,
      plan: planPath === undefined ? undefined : { path: locatePlan(planPath).file, settings: planLayer },
      flags: { ...own, ...now },
      env: process.env,
      defaultRunner: () => defaultRunner(process.env as Record<string, string>),
    });
    return now.branch ? loaded : { ...loaded, settings: withFrontBranch(loaded.settings, front) };
  });
  const role = review && !review.fix && own ? "review" : options.role;
  const plan = asked.plan
    ? withReposResolved(ownPart(asked.plan, front), loadedRepos)
    : resumed
      ? undefined
      : missingPlan(planPath);
  const given = fitted(loadedRepos.home.loaded.settings, now, review, planPath !== undefined);
  new Agents(repo.root, given).cast(plan?.lines ?? [], role);
  refuseUngatedMutations(plan, (spec) => loadedRepos.others.get(spec.repo ?? "")?.loaded.settings ?? given);
  checkMilestone(options.milestone, plan ?? resumed?.plan);
  if (resumed) refuseNewBase(resumed, options.settings);
  if (resumed && plan && loadedRepos.others.size > 0)
    refuseMovedLines(plan, ledgers.open().of(resumed.id).lines(), resumed);

  const all = [loadedRepos.home, ...loadedRepos.others.values()];
  await refuseKeysInCommands(
    all.map(({ loaded }) => loaded.settings),
    asked.plan?.lines ?? [],
  );

  const beginning = { naming: { source: planPath, front }, plan: planPath && !options.fresh ? plan : undefined };
  const linesOf = (name?: string): LineSpec[] | undefined => plan?.lines.filter((line) => line.repo === name);
  const home = await openPlace(repo, given, resumed, { ...beginning, lines: linesOf(), origin: own?.origin });
  const repos: Record<string, Place> = {};
  for (const [name, each] of loadedRepos.others)
    repos[name] = await openPlace(each.repo, each.loaded.settings, resumed?.repos?.[name], {
      ...beginning,
      lines: linesOf(name),
    });
  const { settings, origin } = home;
  const yes = Boolean(options.yes || resumed?.yes);
  for (const each of all)
    await confirmDetected({
      loaded: each.loaded,
      stateFolder: ledgerFolder(each.repo.commonDir),
      yes,
      ask: options.ask,
    });
  stateFolder();

  // A resume does not wait out what the last controller was waiting for.
  const brakes = {
    pauses: {},
    deadline: settings.until === undefined ? undefined : deadlineOf(settings.until, Date.now()),
  };
  const record = { flags, yes, settings, planSettings, milestone: options.milestone, role, review, brakes };
  const detected = all.flatMap(({ loaded }) => [...loaded.detected.setup, ...loaded.detected.verify]);
  const { notify } = loadedRepos.home.loaded;
  const intent = { plan, record, repos, notify, detected, warnings: asked.warnings ?? [] };
  if (resumed || !plan) return { ...intent, id: resumed?.id ?? "", isResumed: true };
  const ledger = ledgers.open();
  return ledger.transaction(() => {
    // The same command, typed twice at once, is still one run.
    const rival = find(ledger);
    if (rival) return { ...intent, id: rival.id, isResumed: true };
    const name = planPath && basename(planPath, extname(planPath));
    const id = newRunId(ledger, front ?? (name && name !== "plan" ? name : plan.goal));
    const { lines, ...rest } = plan;
    const progress = { lessons: [], approved: [], arrived: [], isFresh: Boolean(options.fresh) };
    const run = ledger.of(id);
    run.saveRecord({
      id,
      ...home,
      repos,
      front,
      planPath,
      worktree: worktreeOf(repo),
      createdAt: Date.now(),
      plan: rest,
      ...progress,
      ...record,
    });
    const work = { baseline: origin.baseline, commit: origin.baseline, files: [], conflicts: [] };
    const line: Line = own ? { ...newLine(), next: "verify", work } : newLine();
    for (const [position, spec] of lines.entries()) run.saveSpec(spec, position, line);
    markUsed(run, record);
    return { ...intent, id, isResumed: false };
  });
}

/** The settings, as far as this kind of run can use them. */
function fitted(settings: Settings, flags: SettingsLayer, review: RunRecord["review"], hasPlan: boolean): Settings {
  const { team: _, ...alone } = settings;
  if (!review) return hasPlan ? settings : alone;
  // Whoever asks for a review wants one, whatever their runs go without. With no attempts, the first fault is the result.
  const rigor = !flags.rigor && settings.rigor === "express" ? "standard" : settings.rigor;
  return { ...alone, rigor, attempts: review.fix ? settings.attempts : 0 };
}

/** The flags to remember, and those that hold now. Under `--role review`, `--runner` names the reviewer, for this once. */
function flagsFor(
  { settings = {}, role }: StartOptions,
  earlier: SettingsLayer,
): { kept: SettingsLayer; now: SettingsLayer } {
  const { runner, ...rest } = settings;
  const given = { ...earlier, ...(role === "review" ? rest : settings) };
  // `--until` is not stored, so a resumed run has no deadline. Nor is `notify`, which may hold a webhook's address.
  const { until: _, notify: _notify, ...kept } = given;
  const [reviewer] = role === "review" && !settings.reviewer ? [runner ?? []].flat() : [];
  return { kept, now: reviewer ? { runner: reviewer, ...given, reviewer } : given };
}
