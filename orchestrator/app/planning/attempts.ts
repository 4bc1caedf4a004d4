import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../../briefs/common/user-error.js";
import type { PlanFacts } from "../../../briefs/roles/plan-brief.js";
import { freeRunner, type Pause, runnerForAttempt } from "../../../machines/brakes.js";
import type { Runner, SessionOutcome } from "../../../runners/runner.js";
import type { SessionRecord } from "../../base/ledger/records.js";
import { type Cost, costOf, dollars } from "../../views/cost.js";
import type { Assignment } from "./assignment.js";
import type { NoPlan } from "./options.js";
import { Planner, type PlannerContext } from "./planner.js";
import { type Proposal, readProposal } from "./proposal.js";

/** Asks until there is a valid plan, or the attempts, the budget or the runners are used up. */
export async function askForPlan(context: PlannerContext): Promise<(NoPlan | { proposal: Proposal }) & { cost: Cost }> {
  const { assignment, agents, ledger, signal, onEvent } = context;
  const { runner: names, fallback, attempts, budgetUsd } = assignment.settings;
  const sessions: Pick<SessionRecord, "payer" | "usage">[] = [];
  const pauses: Record<string, Pause> = {};
  let lastTry: PlanFacts["lastTry"];
  let reason = "";

  const giveUp = (ending: NoPlan["ending"], why: string): NoPlan & { cost: Cost } => {
    const rejected = lastTry?.answer === undefined ? undefined : join(ledger.folder, "rejected-plan.json");
    if (rejected) writeFileSync(rejected, `${JSON.stringify(lastTry?.answer, null, 2)}\n`);
    return { ending, reason: why, rejected, cost: costOf(sessions) };
  };

  const planner = new Planner(context);
  for (let attempt = 1; attempt <= attempts; ) {
    const name = freeRunner([runnerForAttempt(names, attempt), ...fallback], { pauses }, Date.now());
    if (!name) break;
    if (budgetUsd !== null && sessions.length > 0 && (costOf(sessions).usd ?? 0) >= budgetUsd)
      return giveUp("failed", `The budget of ${dollars(budgetUsd)} is spent. ${reason}`);
    const runner = agents.find(name);
    const billing = await agents.billing(runner);
    onEvent({ type: "session", attempt, runner: name, billing });
    const outcome = await planner.ask(name, attempt, lastTry);
    sessions.push({ payer: billing.payer, usage: outcome.usage });

    const answer = readOutcome(outcome, runner, assignment);
    if ("proposal" in answer) return { ...answer, cost: costOf(sessions) };
    if (signal.aborted) return giveUp("aborted", "Interrupted.");
    reason = answer.fault;
    onEvent({ type: "fault", text: reason });
    // A person is waiting, so the runner's pause is given no end to wait for. It uses no attempt.
    if (outcome.trouble) pauses[name] = { ...outcome.trouble, strikes: 1 };
    else {
      lastTry = { fault: reason, answer: outcome.result === undefined ? lastTry?.answer : outcome.result };
      attempt++;
    }
  }
  return giveUp("failed", reason);
}

/** The plan, or why there is none. */
function readOutcome(
  outcome: SessionOutcome,
  runner: Runner,
  assignment: Assignment,
): { proposal: Proposal } | { fault: string } {
  const { ending, trouble, error, result, resultError } = outcome;
  if (trouble) {
    const login = trouble.kind === "login" && runner.loginCommand ? ` Log in with: ${runner.loginCommand}` : "";
    const until =
      trouble.kind === "limit" && trouble.retryAt
        ? ` Try again after ${new Date(trouble.retryAt).toLocaleString()}.`
        : "";
    return { fault: `${runner.name} cannot work now: ${trouble.message.replace(/\.?$/, ".")}${login}${until}` };
  }
  if (ending === "timeout") return { fault: "The session ran out of time." };
  if (ending === "idle") return { fault: "The session went idle." };
  if (ending !== "finished") return { fault: error ?? "The session was ended." };
  if (result === undefined) return { fault: resultError ?? "The session handed in no plan." };
  try {
    return { proposal: readProposal(result, assignment) };
  } catch (fault) {
    if (fault instanceof UserError) return { fault: `${fault.message} ${fault.fix}` };
    throw fault;
  }
}
