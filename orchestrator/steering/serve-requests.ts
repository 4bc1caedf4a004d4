import { selectFront } from "../../briefs/fronts.js";
import { UserError } from "../../briefs/user-error.js";
import type { Line, LineEvent } from "../../machines/line.js";
import type { Controller } from "../controller/controller.js";
import type { RunState } from "../controller/run-state.js";
import { takeUpLines } from "../controller/sync-plan.js";
import type { Workshop } from "../controller/workshop.js";
import { deliver, withCheckout } from "../delivery/deliver.js";
import { checkWithUserEdits } from "../delivery/last-check.js";
import { heldIn } from "../delivery/state.js";
import { undo } from "../landing/undo.js";
import type { Granted, Request } from "../ledger/records.js";
import { changeDelivery } from "./change-delivery.js";
import { claim, release } from "./claims.js";
import { refusal } from "./refusal.js";
import { restoreBranch } from "./restore-branch.js";
import { setSubject } from "./set-subject.js";

/** Carries out the requests that wait in the ledger, oldest first. */
export async function serveRequests(controller: Controller, isDriven: boolean): Promise<void> {
  const { ledger } = controller.shop.run;
  for (let next = ledger.nextRequest(); next && !controller.signal.aborted; next = ledger.nextRequest()) {
    const { id } = next;
    // With nobody driving, no line is running, whatever state it stopped in.
    const request =
      next.request.type === "claim" && !isDriven ? { ...next.request, evenIfRunning: true } : next.request;
    const grant = (granted: Granted = {}): void => ledger.answer(id, { ...granted, isDriven });
    try {
      const { team } = controller.shop;
      // In a team, the asker hears only once the others can know.
      const served = team
        ? (await import("../team/requests.js")).serveInTeam(controller, team, request, () =>
            serve(controller, request, () => {}),
          )
        : serve(controller, request, grant);
      const granted = await served;
      // A live run does not look at red files again by itself. With nobody driving, the asker checks them.
      for (const place of isDriven && request.type === "deliver" ? controller.shop.all : [])
        await checkWithUserEdits(place, controller.signal);
      grant(granted);
    } catch (error) {
      if (controller.signal.aborted) return;
      // Answered either way, or the request would trip up every later controller too.
      const known = error instanceof UserError ? error : undefined;
      const problem = known?.message ?? `It could not be done: ${String(error)}`;
      ledger.answer(id, {
        refused: { code: known?.code ?? "request-failed", problem, fix: known?.fix ?? "Mend that, and ask again." },
      });
    }
  }
}

/** `grant` is for answering in the very transaction that makes a change which must not be made twice. */
async function serve(controller: Controller, request: Request, grant: () => void): Promise<Granted | undefined> {
  const { shop, signal } = controller;
  const { run } = shop;
  switch (request.type) {
    case "claim":
      return controller.interrupt([request.evenIfRunning ? request.line : refuseIfRunning(run, request)], () =>
        claim(shop.of(request.line), request.line, signal),
      );
    case "release":
      return release(shop.of(request.line), request.line, request.done);
    case "stop":
      throw new Error("A stop is answered when the controller has ended.");
    case "replan": {
      const { lines: all, ...plan } = selectFront(request.plan, run.record.front);
      // The plan has been checked, so a repository that is none of the others is the home one.
      const lines = all.map(({ repo, ...spec }) => (repo && run.record.repos?.[repo] ? { ...spec, repo } : spec));
      await takeUpLines(controller, lines, () => run.update({ plan, isIdle: false }));
      return undefined;
    }
    case "sync":
      return undefined;
    case "checkpoint":
      return passCheckpoint(run, request.milestone);
    case "deliver":
      if (request.mode) await changeDelivery(shop, request.mode, request.branch);
      if (request.subject) await setSubject(shop, request.subject.line, request.subject.text);
      for (const place of shop.all) await withCheckout(place, () => restoreBranch(place), signal);
      await deliver(shop, { signal, markers: request.markers });
      return { held: heldIn(run.record) };
    case "undo": {
      const granted = await controller.interrupt(followUps(run, request.line), () =>
        undoEverywhere(shop, request.line, signal),
      );
      await deliver(shop, { signal });
      return { ...granted, held: granted.held ?? heldIn(run.record) };
    }
    default: {
      const id = request.type === "tell" || request.type === "drop" ? request.line : refuseIfRunning(run, request);
      await controller.interrupt([id], () =>
        run.transaction(() => {
          if (!run.send(id, eventOf(request))) throw refusal(request.type, id, run.line(id));
          // Whoever asks for a retry may have logged in meanwhile.
          if (request.type === "retry") run.update({ brakes: { ...run.record.brakes, pauses: {} } });
          grant();
        }),
      );
      return undefined;
    }
  }
}

async function undoEverywhere(shop: Workshop, line: string | undefined, signal: AbortSignal): Promise<Granted> {
  const changed = shop.all.filter(({ run }) => run.record.landings > 0);
  let granted: Granted = {};
  for (const place of line === undefined ? (changed.length > 0 ? changed : [shop]) : [shop.of(line)]) {
    const undone = await shop.tipQueue.add(() => undo(place, line, signal));
    granted = { ...undone, files: [...(granted.files ?? []), ...(undone.files ?? [])] };
    if (granted.held) break;
  }
  return granted;
}

/** The reopened lines among those to undo. One cannot be dropped while its session runs. */
function followUps(run: RunState, line: string | undefined): string[] {
  const ids = run.openSpecs().map(({ id }) => id);
  return ids.filter((id) => (line ?? id) === id && run.line(id).wordsMerged !== undefined);
}

function eventOf(request: Extract<Request, { line: string }>): LineEvent {
  if (request.type === "tell") return { type: "tell", text: request.text };
  return request.type === "drop"
    ? { type: "drop", reason: "given up by a person" }
    : { type: request.type as "retry" | "approve" };
}

/** Only `tell` and `drop` are reason to end a session, and `approve` to end a review. */
function refuseIfRunning(
  run: RunState,
  { type, line: id }: { type: "retry" | "approve" | "claim" | "drop"; line: string },
): string {
  const line = run.line(id);
  const running: Line["state"][] = ["brief", "spawned", "build", "verify", "landing"];
  if (running.includes(line.state) || (line.state === "review" && type !== "approve")) throw refusal(type, id, line);
  return id;
}

function passCheckpoint(run: RunState, milestone: string): undefined {
  const { plan, approved } = run.record;
  if (approved.includes(milestone)) return;
  if (run.checkpoint !== milestone) {
    const isCheckpoint = plan.milestones.some(({ id, checkpoint }) => id === milestone && checkpoint);
    throw new UserError({
      code: "no-checkpoint",
      problem: `The milestone "${milestone}" ${isCheckpoint ? "has not been reached yet" : "has no checkpoint"}.`,
      fix: "`autobuild status` shows what waits for you.",
    });
  }
  run.passCheckpoints([milestone]);
}
