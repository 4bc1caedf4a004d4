import { basename } from "node:path";
import { together } from "../../../briefs/common/together.js";
import type { Settings } from "../../../briefs/settings/settings.js";
import { issueLabelOf } from "../../base/ledger/issue-source.js";
import { unlessUnreachable } from "../../base/remote/remote.js";
import { retryRemote } from "../../base/remote/retry-remote.js";
import type { RepoContext } from "../../engine/context.js";
import type { Controller } from "../../engine/controller.js";
import { findArrivals, findDoneLines } from "../../engine/landing/history.js";
import { serveRequests } from "../../engine/requests/serve-requests.js";
import { syncPlan } from "../../engine/sync-plan.js";
import { deliver, hasPullRequest } from "../../features/delivery/deliver.js";
import { checkWithUserEdits, owesLastCheck } from "../../features/delivery/last-check.js";
import { takeIn } from "../../features/delivery/take-in.js";
import { PlanWatch } from "../../features/watchers/plan-watch.js";
import { BoardFiles } from "../../views/board-files.js";
import { destinationOf } from "../../views/destination.js";
import { isReviewed } from "../../work/agents.js";
import type { Intent } from "../starting/intent.js";
import { keepAwake } from "./keep-awake.js";

const POLL_MS = 200;
const OTHERS_POLL_MS = 5_000;
const BOARD_FILES_MS = 5_000;

/** From the plan as it is now, through every line that can be done, to the last check of what was delivered. */
export async function driveRun(controller: Controller, intent: Intent): Promise<void> {
  const { place, signal } = controller;
  const { run, team } = place;
  const startedAt = Date.now();
  if (intent.isResumed && intent.plan) syncPlan(run, intent.plan.lines);
  await announce(place, intent);
  for (const warning of intent.warnings) run.warn(warning);
  if (team) await retryRemote(run, () => team.sync(), signal);
  await serveRequests(controller, true);
  for (const [id, { state, stalls }] of run.lines) if (state === "blocked" || stalls) run.send(id, { type: "resume" });
  await deliver(place, { signal });
  for (const place of place.all) {
    if (intent.isResumed && run.openSpecs().length > 0) await takeIn(place);
    await place.repo.pin(run.ref("tip"), place.run.record.tip);
    await findDoneLines(place);
    await findArrivals(place, signal);
  }
  const hasFinishedWork = run.openSpecs().some(({ id }) => run.line(id).next !== "build");
  if (run.record.role === "review" && !hasFinishedWork) run.info("There is nothing to review.");

  const letSleep = keepAwake();
  await driveLines(controller, intent).finally(letSleep);
  for (const { id } of team ? run.openSpecs() : []) await team?.publish(id);
  if (team || hasPullRequest(place)) await deliver(place, { signal });
  for (const place of place.all) {
    await place.tripwire.checkCheckout(startedAt);
    await checkWithUserEdits(place, signal);
  }
}

async function announce({ run, agents, all }: RepoContext, { detected }: Intent): Promise<void> {
  const { settings, record } = run;
  const open = run.openSpecs();
  if (open.length === 0) return;
  const commands = (of: (own: Settings) => string[]): string[] =>
    all.flatMap((place) =>
      of(place.run.settings).map((command) => (all.length > 1 ? `${basename(place.repo.root)}: ${command}` : command)),
    );
  run.emit({
    type: "started",
    run: run.id,
    // A run that was only created, and handed to another process, begins here.
    isResumed: run.ledger.eventsOf().some(({ type }) => type === "started"),
    origin: record.origin,
    agents: await agents.describe(open, record.role),
    isReviewed: open.some((spec) => isReviewed(settings, spec)),
    gates: commands((own) => own.verify.map((gate) => gate.run)),
    setup: commands((own) => own.setup.map((step) => step.run)),
    detected,
    destination: record.review?.fix === false ? "" : destinationOf(record),
  });
}

async function driveLines(controller: Controller, { reload }: Intent): Promise<void> {
  const { run, team, all } = controller.place;
  const board = new BoardFiles(run.ledger);
  const watch = reload && new PlanWatch(controller, reload);
  const isOnGitHub = hasPullRequest(controller.place) || issueLabelOf(run.record.planPath) !== undefined;
  const github =
    reload && isOnGitHub
      ? new (await import("../../features/hosts/github/watch.js")).GitHubWatch(controller, reload)
      : undefined;
  const poll = (): void => {
    if (run.ledger.nextRequest()) controller.startChore("requests", () => serveRequests(controller, true));
    watch?.poll();
    github?.poll();
    if (run.record.isIdle && !controller.isBusy && owesLastCheck(controller.place))
      controller.startChore("last check", async () => {
        for (const place of all) await checkWithUserEdits(place, controller.signal);
      });
    controller.tick();
  };
  // An error that left a timer would end the process with its sessions still running.
  const pollOrFail = (): void => {
    try {
      poll();
    } catch (error) {
      controller.fail(error);
    }
  };
  const refresh = (): void => controller.startChore("board", async () => board.write(true));
  const lookAround = async (): Promise<void> => {
    await team?.sync().catch(unlessUnreachable);
    // The tip takes in the user's files only when a run begins.
    for (const place of all) if (place.run.settings.deliver !== "files") await findArrivals(place, controller.signal);
  };
  const timers = [
    setInterval(pollOrFail, POLL_MS),
    setInterval(() => controller.startChore("others", lookAround), OTHERS_POLL_MS),
    setInterval(refresh, BOARD_FILES_MS),
  ];
  const idle = new AbortController();
  controller.signal.addEventListener("abort", () => idle.abort());

  const driveOn = async (): Promise<void> => {
    // While this one was at work, others may have freed a line, or merged one that a line of ours comes after.
    for (let seen = -1; seen !== run.ledger.lastEventId() && !controller.signal.aborted; ) {
      await controller.drive({ staysUp: watch !== undefined });
      seen = run.ledger.lastEventId();
      if (!team) return;
      await lookAround();
      poll();
      if (controller.isBusy) seen = -1;
    }
  };
  const driven = driveOn();
  // Baselines are gated beside the first sessions, and only for their sake.
  const gated = (controller.isBusy || watch) && !run.record.review ? all : [];
  const baselines = gated.map(({ health }) =>
    health.checkBaseline(idle.signal).catch((error: unknown) => idle.signal.aborted || controller.fail(error)),
  );
  await driven.finally(() => timers.forEach(clearInterval));
  idle.abort();
  await together(baselines);
  controller.signal.throwIfAborted();
}
