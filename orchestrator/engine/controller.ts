import { together } from "../../briefs/common/together.js";
import { UserError } from "../../briefs/common/user-error.js";
import { endsInTime } from "../../machines/brakes.js";
import type { Line, LineEvent } from "../../machines/line.js";
import { type Board, schedule, waits } from "../../machines/scheduler.js";
import { retryRemote } from "../base/remote/retry-remote.js";
import { deliver } from "../features/delivery/deliver.js";
import type { Team } from "../features/team/team.js";
import { errorBlock, manualBlock } from "./blocks.js";
import type { RepoContext } from "./context.js";
import { landWaiting } from "./landing/landing-queue.js";
import { build, salvage } from "./steps/build.js";
import { review } from "./steps/review.js";
import { verify } from "./steps/verify.js";

const DELIVERY_REST_FACTOR = 10;
const LONGEST_DELIVERY_REST_MS = 1_000;

/** A team hears of a line when it comes to rest. Merging tells it in the same push. */
const SHARED_STATES = ["blocked", "failed", "dropped"];

interface Step {
  abort: AbortController;
  done: Promise<unknown>;
}

/** Does the step that each line's state calls for, until none is called for. */
export class Controller {
  private readonly steps = new Map<string, Step>();
  /** Lines that hold a job. */
  private readonly working = new Set<string>();
  /** Lines whose state may call for a step that has not begun. */
  private readonly due = new Set<string>();
  private readonly toLand = new Set<string>();
  /** Lines that a request is being applied to. */
  private readonly paused = new Set<string>();
  /** Work beside the lines' own steps, one of each name at a time. */
  private readonly chores = new Map<string, Promise<void>>();
  private readonly toPublish = new Set<string>();
  /** Lines that a person has released to the team, which this controller must not claim back. */
  private readonly released = new Set<string>();
  private isDeliveryDue = false;
  private deliveryRest: NodeJS.Timeout | undefined;
  private changes = 0;
  private phase = "";
  private wake: () => void = () => {};

  constructor(
    readonly place: RepoContext,
    private readonly stop: AbortController,
  ) {
    place.run.listen((event) => {
      if (event.type !== "line") return;
      this.due.add(event.line);
      this.changes++;
      if (place.team?.holds(event.line) && SHARED_STATES.includes(event.state)) this.toPublish.add(event.line);
      this.wake();
    });
    if (place.team) place.team.interrupt = (id, work) => this.interrupt([id], work);
    stop.signal.addEventListener("abort", () => {
      for (const { abort } of this.steps.values()) abort.abort(stop.signal.reason);
      this.wake();
    });
  }

  get signal(): AbortSignal {
    return this.stop.signal;
  }

  get isBusy(): boolean {
    return this.steps.size + this.chores.size > 0;
  }

  /** Saves what a killed controller's sessions wrote, and puts their lines back in the queue. */
  async recover(): Promise<void> {
    for (const { pool } of this.place.all) await pool.recover();
    for (const id of this.place.run.lines.keys()) await this.endAttempt(id);
  }

  /** Resolves when nothing is left to do or, after a stop, when every step has ended. */
  async drive({ staysUp }: { staysUp: boolean }): Promise<void> {
    for (const id of this.place.run.lines.keys()) this.due.add(id);
    for (;;) {
      const woken = new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      const startedAt = Date.now();
      try {
        if (this.takeTurn(staysUp) === "over") return;
      } catch (error) {
        // Leaving at once would take the slots away from steps that are still at work.
        this.fail(error, startedAt);
      }
      await woken;
    }
  }

  /** Call it now and then. Timers stand still under a closed lid, so waits are held against the clock instead. */
  tick(): void {
    const { phase } = this.place.limits;
    if (phase !== this.phase) this.wake();
    this.phase = phase;
  }

  /** Starts a chore, unless one of that name is under way. A failure stops the run. */
  startChore(name: string, work: () => Promise<void>): void {
    if (this.chores.has(name) || this.signal.aborted) return;
    const startedAt = Date.now();
    const done = work()
      .catch((error: unknown) => this.fail(error, startedAt))
      .finally(() => {
        this.chores.delete(name);
        this.wake();
      });
    this.chores.set(name, done);
  }

  /** Ends these lines' steps, keeping their work, and starts no other until `work` is done. */
  async interrupt<Result>(ids: string[], work: () => Result): Promise<Awaited<Result>> {
    for (const id of ids) this.paused.add(id);
    try {
      const steps = ids.flatMap((id) => this.steps.get(id) ?? []);
      for (const { abort } of steps) abort.abort();
      await together(steps.map(({ done }) => done));
      return await work();
    } finally {
      for (const id of ids) {
        this.paused.delete(id);
        this.due.add(id);
      }
      this.wake();
    }
  }

  leaveAlone(id: string): void {
    this.released.add(id);
  }

  /** Stops the run. On a full disk it only pauses: whatever failed is tried again when there is room. */
  fail(error: unknown, startedAt = Date.now()): void {
    if (this.place.limits.wasDiskLowSince(startedAt)) this.isDeliveryDue = true;
    else this.stop.abort(error);
  }

  private takeTurn(staysUp: boolean): "over" | undefined {
    const changes = this.changes;
    if (!this.signal.aborted) this.dispatch();
    // Starting one line can make another ready without any step, as when a review is taken up again.
    const isIdle = !this.isBusy && changes === this.changes && (this.signal.aborted || !this.awaitsTime());
    if (isIdle && (!staysUp || this.signal.aborted)) return "over";
    if (staysUp && (isIdle || this.steps.size > 0)) this.noteIdle(isIdle);
    return undefined;
  }

  private get board(): Board {
    const { run, health, limits, all, team } = this.place;
    const redRepos = all.flatMap((place) => (place.health.isRed && place.run.ledger.repo) || []);
    return {
      ...run.progress,
      working: this.working,
      isTipRed: health.isRed,
      redRepos,
      isClaimed: (id: string): boolean => team?.holds(id) ?? false,
      conditions: limits.conditions,
    };
  }

  /** Whether a line waits for something that time will mend. If it is the budget or the deadline instead, says so. */
  private awaitsTime(): boolean {
    const { limits } = this.place;
    const reasons = [...waits(this.board).values()];
    const bound = reasons.find((wait) => wait.for === "budget" || wait.for === "deadline");
    if (bound)
      limits.announce(
        `Nothing new starts: the ${bound.for === "budget" ? `budget of $${bound.usd} is spent` : "deadline has passed"}.`,
      );
    const isStuckOnDisk =
      this.due.size + this.toLand.size > 0 || this.isDeliveryDue || reasons.some((wait) => wait.for === "disk");
    if (limits.awaitsDisk && isStuckOnDisk) return true;
    // A pause that ran out a moment ago has left its lines with no wait, and the next tick starts them.
    if (this.phase !== limits.phase && schedule(this.board).length > 0) return true;
    return reasons.some((wait) => wait.for === "runner" && endsInTime(wait.pause, limits.conditions));
  }

  private noteIdle(isIdle: boolean): void {
    const { run } = this.place;
    if (isIdle === Boolean(run.record.isIdle)) return;
    run.transaction(() => {
      run.update({ isIdle });
      if (isIdle) run.info("There is nothing more to do for now. Watching for new work.");
    });
  }

  private dispatch(): void {
    const { run, limits, team } = this.place;
    if (limits.isDiskLow()) return;
    for (const id of schedule({
      ...this.board,
      busy: new Set([...this.paused, ...this.released, ...this.steps.keys()]),
    })) {
      const line = run.line(id);
      const isManual = run.spec(id).manual && line.next === "build";
      if (team && !team.holds(id) && !isManual) {
        // A clone that only builds would keep it from those that review.
        if (line.next === "review" && run.record.role === "build") continue;
        this.startStep(id, true, (signal) => retryRemote(run, () => team.claim(id), signal));
      } else if (line.state === "review") this.startStep(id, true, (signal) => this.doStep(id, line, signal));
      else run.send(id, isManual ? { type: "block", block: manualBlock() } : { type: "start" });
    }
    for (const id of this.due) {
      if (this.paused.has(id) || this.steps.has(id)) continue;
      this.due.delete(id);
      const line = run.line(id);
      if (["brief", "spawned", "build", "verify"].includes(line.state))
        this.startStep(id, line.state === "brief", (signal) => this.doStep(id, line, signal));
      if (line.state === "landing") this.toLand.add(id);
    }
    if (team && this.toPublish.size > 0) this.startChore("publishing", () => this.publish(team));
    if (this.toLand.size > 0) this.startChore("landing", () => this.land());
    const isResting = this.deliveryRest !== undefined && (this.steps.size > 0 || this.chores.has("landing"));
    if (this.isDeliveryDue && !isResting) this.startChore("delivery", () => this.deliver());
  }

  private startStep(id: string, holdsJob: boolean, work: (signal: AbortSignal) => Promise<unknown>): void {
    const abort = new AbortController();
    if (holdsJob) this.working.add(id);
    const startedAt = Date.now();
    const done = work(abort.signal)
      .catch(
        (error: unknown) =>
          error === abort.signal.reason || (error as Error).name === "AbortError" || this.fail(error, startedAt),
      )
      .finally(() => {
        this.steps.delete(id);
        this.working.delete(id);
        this.wake();
      });
    this.steps.set(id, { abort, done });
  }

  private async doStep(id: string, { state, step, work }: Line, signal: AbortSignal): Promise<void> {
    const place = this.place.of(id);
    const startedAt = Date.now();
    try {
      if (state === "brief") await build(place, id, signal);
      // A full disk kept its work from being saved when the session ended.
      else if (state === "spawned" || state === "build") await this.endAttempt(id);
      else if (work) place.run.send(id, await (state === "verify" ? verify : review)(place, id, work, signal), step);
    } catch (error) {
      // Bad set-up would fail every line alike.
      if (error instanceof UserError) this.fail(error, startedAt);
      this.due.add(id);
      await this.endAttempt(id);
      if (!signal.aborted && !place.limits.wasDiskLowSince(startedAt)) place.run.send(id, this.parked(error));
    }
  }

  private async endAttempt(id: string): Promise<void> {
    const { state, attempt } = this.place.run.line(id);
    if (state !== "brief" && state !== "spawned" && state !== "build") return;
    const { block, work } = attempt ? await salvage(this.place.of(id), attempt) : {};
    this.place.run.send(id, block ?? { type: "interrupted", work });
  }

  private async land(): Promise<void> {
    const { run, tipQueue } = this.place;
    const ids = [...this.toLand];
    const startedAt = Date.now();
    const isLeft = (id: string): boolean => run.line(id).state === "landing";
    try {
      for (const place of this.place.all) {
        await tipQueue.add(() =>
          landWaiting(
            place,
            ids.filter((id) => place.run.isHere(id)),
            this.signal,
          ),
        );
      }
    } catch (error) {
      if (error instanceof UserError || this.signal.aborted || this.place.limits.wasDiskLowSince(startedAt))
        throw error;
      for (const id of ids.filter(isLeft)) run.send(id, this.parked(error));
    }
    for (const id of ids) if (!isLeft(id)) this.toLand.delete(id);
    this.isDeliveryDue = true;
  }

  private async deliver(): Promise<void> {
    this.isDeliveryDue = false;
    clearTimeout(this.deliveryRest);
    const startedAt = performance.now();
    await deliver(this.place, { signal: this.signal });
    // Each delivery scans the checkout, so while lines land in quick succession, they are delivered a few at a time.
    const rest = Math.min(LONGEST_DELIVERY_REST_MS, DELIVERY_REST_FACTOR * (performance.now() - startedAt));
    this.deliveryRest = setTimeout(() => {
      this.deliveryRest = undefined;
      this.wake();
    }, rest).unref();
  }

  private async publish(team: Team): Promise<void> {
    for (const id of this.toPublish) {
      this.toPublish.delete(id);
      await retryRemote(this.place.run, () => team.publish(id), this.signal);
    }
  }

  private parked(error: unknown): LineEvent {
    return { type: "block", block: errorBlock(error, this.place.secrets.mask) };
  }
}
