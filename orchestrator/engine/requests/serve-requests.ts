import { UserError } from "../../../briefs/common/user-error.js";
import { selectFront } from "../../../briefs/plans/fronts.js";
import type { Line, LineEvent } from "../../../machines/line.js";
import { heldIn } from "../../base/ledger/delivery-state.js";
import type { Request, RequestResult } from "../../base/ledger/records.js";
import type { RunState } from "../../base/ledger/run-state.js";
import { changeDelivery } from "../../features/delivery/change-delivery.js";
import { deliver, withCheckout } from "../../features/delivery/deliver.js";
import { restoreBranch } from "../../features/delivery/restore-branch.js";
import { setSubject } from "../../features/delivery/set-subject.js";
import type { RepoContext } from "../context.js";
import type { Controller } from "../controller.js";
import { undo } from "../landing/undo.js";
import { takeUpLines } from "../sync-plan.js";
import { claim, release } from "./claims.js";
import { refusal } from "./refusal.js";

/** Carries out the requests that wait in the ledger, oldest first. */
export async function serveRequests(controller: Controller, isDriven: boolean): Promise<void> {
  const { ledger } = controller.place.run;
  for (let next = ledger.nextRequest(); next && !controller.signal.aborted; next = ledger.nextRequest()) {
    const { id } = next;
    // With nobody driving, no line is running, whatever state it stopped in.
    const request =
      next.request.type === "claim" && !isDriven ? { ...next.request, evenIfRunning: true } : next.request;
    const grant = (granted: RequestResult = {}): void => ledger.answer(id, { ...granted, isDriven });
    try {
      const { team } = controller.place;
      // In a team, the asker hears only once the others can know.
      const served = team
        ? (await import("../../features/team/requests.js")).serveInTeam(controller, team, request, () =>
            serve(controller, request, () => {}),
          )
        : serve(controller, request, grant);
      grant(await served);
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
async function serve(controller: Controller, request: Request, grant: () => void): Promise<RequestResult | undefined> {
  const { place, signal } = controller;
  const { run } = place;
  switch (request.type) {
    case "claim":
      return controller.interrupt([request.evenIfRunning ? request.line : refuseIfRunning(run, request)], () =>
        claim(place.of(request.line), request.line, signal),
      );
    case "release":
      return release(place.of(request.line), request.line, request.done);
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
      if (request.mode) await changeDelivery(place, request.mode, request.branch);
      if (request.subject) await setSubject(place, request.subject.line, request.subject.text);
      for (const place of place.all) await withCheckout(place, () => restoreBranch(place), signal);
      await deliver(place, { signal, markers: request.markers });
      return { held: heldIn(run.record) };
    case "undo": {
      const granted = await controller.interrupt(followUps(run, request.line), () =>
        undoEverywhere(place, request.line, signal),
      );
      await deliver(place, { signal });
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

async function undoEverywhere(
  place: RepoContext,
  line: string | undefined,
  signal: AbortSignal,
): Promise<RequestResult> {
  const changed = place.all.filter(({ run }) => run.record.landings > 0);
  let granted: RequestResult = {};
  for (const place of line === undefined ? (changed.length > 0 ? changed : [place]) : [place.of(line)]) {
    const undone = await place.tipQueue.add(() => undo(place, line, signal));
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
