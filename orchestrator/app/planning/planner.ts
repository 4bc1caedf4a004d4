import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type PlanFacts, planBrief } from "../../../briefs/roles/plan-brief.js";
import type { GateFailure } from "../../../briefs/roles/setbacks.js";
import { commandEnvironment } from "../../../runners/process/environment.js";
import type { Conversation, Runner, SessionOutcome } from "../../../runners/runner.js";
import { delegationVariables } from "../../base/delegation.js";
import type { Repository } from "../../base/git/repository.js";
import type { Ledger } from "../../base/ledger/ledger.js";
import { maskData, replacer } from "../../base/secrets/mask.js";
import { maskingRelay } from "../../base/secrets/relay.js";
import type { Secrets } from "../../base/secrets/secrets.js";
import { maskingWarnings } from "../../base/secrets/words.js";
import { Pool } from "../../work/worktrees/pool.js";
import { runInSlot } from "../../work/worktrees/run-in-slot.js";
import type { Slot } from "../../work/worktrees/slot.js";
import type { Assignment } from "./assignment.js";
import type { PlanEvent } from "./options.js";

export interface PlannerContext {
  repo: Repository;
  ledger: Ledger;
  assignment: Assignment;
  /** The checkout as it is, as a commit. */
  baseline: string;
  /** The sessions' environment. */
  env: Record<string, string>;
  secrets: Secrets;
  signal: AbortSignal;
  onEvent(event: PlanEvent): void;
}

/** Read-only sessions in a slot of the pool. Close it when done. */
export class Planner {
  private readonly pool: Pool;
  private conversation: Conversation | undefined;

  constructor(private readonly context: PlannerContext) {
    const { repo, ledger, assignment, onEvent } = context;
    this.pool = new Pool({
      repo,
      ledger,
      settings: assignment.settings,
      // A planner runs nothing, so it is not shown the likes of .env.
      copies: [],
      run: (slot, command) => this.tearDown(slot, command),
      warn: (_code, text) => onEvent({ type: "activity", kind: "error", text }),
    });
  }

  /** One session. Secrets in its outcome are masked. */
  ask(runner: Runner, attempt: number, lastTry: PlanFacts["lastTry"]): Promise<SessionOutcome> {
    return this.pool.use("agent", async (slot) => {
      await slot.checkOut(this.context.baseline);
      const plans = join(this.pool.folder, "plans");
      mkdirSync(plans, { recursive: true });
      const folder = mkdtempSync(`${plans}/`);
      try {
        const { result, conversation, ...rest } = await this.launch(runner, slot, folder, attempt, lastTry);
        this.conversation = conversation;
        slot.forgetLaunch();
        return {
          ...(await this.context.secrets.scrub(rest)),
          ending: rest.ending,
          result: await this.scrubPlan(result),
        };
      } finally {
        rmSync(folder, { recursive: true, force: true });
      }
    });
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async launch(
    runner: Runner,
    slot: Slot,
    resultFolder: string,
    attempt: number,
    lastTry: PlanFacts["lastTry"],
  ): Promise<SessionOutcome> {
    const { assignment, env, secrets, signal, onEvent } = this.context;
    const { goal, given, settings } = assignment;
    const resultPath = join(resultFolder, "result.json");
    const brief = planBrief({
      worktree: slot.path,
      resultPath: runner.resultChannel("plan") === "file" ? resultPath : undefined,
      goal,
      given: given?.plan,
      gates: settings.verify.map(({ run }) => run),
      reserved: settings.reserved,
      jobs: settings.jobs,
      lastTry,
    });
    const relay = maskingRelay(secrets, (kind, text) => onEvent({ type: "activity", kind, text }));
    const outcome = runner.run({
      role: "plan",
      mode: "reviewer",
      brief,
      cwd: slot.path,
      folder: slot.newLaunchFolder(),
      resultPath,
      allow: [],
      env: {
        ...env,
        ...(await slot.variables()),
        ...delegationVariables({ role: "plan", run: "plan", line: "plan", attempt }),
      },
      resume: this.conversation,
      timeoutMs: settings.timeoutMs,
      idleMs: settings.idleMs,
      mask: secrets.mask,
      signal,
      onEvent: relay.onEvent,
    });
    return outcome.finally(relay.drained);
  }

  /** Only what no change may hold. A copied setting, such as "development", may well be part of a path. */
  private async scrubPlan(answer: unknown): Promise<unknown> {
    if (answer === undefined) return undefined;
    const texts: string[] = [];
    JSON.stringify(answer, (key, value: unknown) => (typeof value === "string" ? texts.push(key, value) : value));
    const found = await this.context.secrets.find(texts.join("\n"));
    this.context.assignment.warnings.push(...maskingWarnings("planner's answer", found));
    return maskData(replacer(found.map(({ value }) => value)), answer);
  }

  /** No setup runs for a planner, but the slot that it takes may still owe a killed run's teardown. */
  private async tearDown(slot: Slot, command: string): Promise<GateFailure | undefined> {
    const { repo, assignment, signal } = this.context;
    const { passEnv, timeoutMs } = assignment.settings;
    const env = commandEnvironment({ env: process.env, checkout: repo.root, passEnv });
    const { ending } = await runInSlot(slot, command, env, { timeoutMs, signal });
    return ending === "passed" ? undefined : { command, output: "" };
  }
}
