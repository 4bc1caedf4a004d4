import { listSome } from "../../../../briefs/common/text.js";
import { UserError } from "../../../../briefs/common/user-error.js";
import { lineKey } from "../../../../briefs/plans/fronts.js";
import type { LineSpec } from "../../../../briefs/plans/plan.js";
import { branchName } from "../../../base/git/refs.js";
import { headRef, targetRef } from "../../../base/ledger/delivery-state.js";
import type { Intent } from "../../../base/ledger/intent.js";
import { keysIn } from "../../../base/trailers.js";
import { changePlan, takeUpEditedPlan } from "../../../engine/change-plan.js";
import type { RepoContext, RunContext } from "../../../engine/context.js";
import type { Watcher } from "../../../engine/ports.js";
import { checksId, type Feedback, readChecks, readComments } from "./feedback.js";
import { GitHub } from "./github.js";
import { PullRequest } from "./pull-request.js";

const MOST_ROUNDS = 3;
const SHORTEST_REST_MS = 1_000;
const LONGEST_REST_MS = 60_000;
/** How long a red check waits for the others to end. */
const PENDING_CHECKS_MS = 30 * 60_000;

/** While a watched run has nothing to do, looks for new issues, and for what is said about its pull requests. */
export class GitHubWatch implements Watcher {
  readonly name = "github";
  private restMs = SHORTEST_REST_MS;
  private dueAt = 0;
  /** When each commit was first seen to be red. */
  private readonly redSince = new Map<string, number>();
  private readonly warned = new Set<string>();

  constructor(
    private readonly context: RunContext,
    private readonly reload: () => Promise<Intent>,
  ) {}

  isDue({ time }: { time: number }): boolean {
    if (this.context.run.record.isIdle) return time >= this.dueAt;
    this.restMs = SHORTEST_REST_MS;
    this.dueAt = 0;
    return false;
  }

  async look(signal: AbortSignal): Promise<void> {
    const { run, delivery } = this.context;
    try {
      await delivery.deliver(signal);
      await this.takeFeedback(signal);
      if (run.record.source.kind === "tracker") await this.takeIssues();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.warnOnce(`GitHub could not be asked for news, and will be asked again. ${error.message}`);
    }
    this.dueAt = Date.now() + this.restMs;
    this.restMs = Math.min(LONGEST_REST_MS, this.restMs * 1.5);
  }

  private async takeIssues(): Promise<void> {
    const { run, repos } = this.context;
    const { plan, warnings } = await this.reload();
    for (const warning of warnings) this.warnOnce(warning);
    if (!plan) return;
    const hasNew = plan.lines.some(({ id }) => !run.lines.has(id));
    if (hasNew) await this.takeIn(repos.slice(0, 1));
    await takeUpEditedPlan(this.context, plan.lines, () => hasNew && run.update({ isIdle: false }));
  }

  private async takeIn(repos: readonly RepoContext[]): Promise<void> {
    for (const place of repos) await place.tip.inTurn(() => this.context.delivery.takeIn(place));
  }

  private async takeFeedback(signal: AbortSignal): Promise<void> {
    const { run, repos } = this.context;
    const round =
      1 + run.ordered.reduce((most, { origin }) => Math.max(most, origin?.kind === "feedback" ? origin.round : 0), 0);
    const specs: LineSpec[] = [];
    for (const place of repos) specs.push(...(await this.newLinesIn(place, signal)));
    if (specs.length === 0) return;
    const names = listSome(specs.map(({ id }) => id));
    if (round > MOST_ROUNDS) {
      this.warnOnce(
        `All ${MOST_ROUNDS} rounds of feedback on the pull request are used, so this is left for you: ${names}.`,
      );
      return;
    }
    // It may be about commits that people have pushed to the branch.
    await this.takeIn(repos);
    await changePlan(this.context, { origin: { kind: "feedback", round }, lines: specs }, () => {
      run.update({ isIdle: false });
      run.info("feedback", `Took up feedback on the pull request, round ${round} of ${MOST_ROUNDS}: ${names}.`);
    });
  }

  private async newLinesIn(place: RepoContext, signal: AbortSignal): Promise<LineSpec[]> {
    const { run, repo, remote, secrets } = place;
    const { pullRequest, settings, milestone, plan } = run.record;
    if (settings.deliver !== "pr" || !pullRequest?.number) return [];
    const github = await GitHub.open(repo, remote.name, signal);
    if ((await github.get(`/pulls/${pullRequest.number}`, PullRequest)).state !== "open") return [];
    // From git, since the API can name the old head for a while after a push.
    await remote.fetch([branchName(targetRef(run.record, "pr"))]);
    const head = await repo.resolve(headRef(run.record, "pr"));
    if (!head) return [];
    const checks = run.lines.has(checksId(head)) ? [] : await this.redChecks(github, head);
    const feedback = [...checks, ...(await readComments(github, pullRequest.number))];
    const specs = (await secrets.scrub(feedback.filter(({ id }) => !run.lines.has(id)))).map(
      (item): LineSpec => ({
        ...item,
        accept: [],
        owns: [],
        after: [],
        verify: [],
        uses: [],
        mutations: [],
        ...(milestone && { milestone }),
        ...(run.ledger.repo && { repo: run.ledger.repo }),
      }),
    );
    // Another clone, or an earlier job, may have dealt with it.
    const done = specs.length > 0 ? await keysIn(repo, [head]) : undefined;
    return specs.filter((spec) => !done?.has(lineKey(plan.goal, spec)));
  }

  private async redChecks(github: GitHub, head: string): Promise<Feedback[]> {
    const { isPending, describe } = await readChecks(github, head);
    if (!describe) return [];
    const since = this.redSince.get(head) ?? Date.now();
    this.redSince.set(head, since);
    return isPending && Date.now() - since < PENDING_CHECKS_MS ? [] : [await describe()];
  }

  private warnOnce(text: string): void {
    if (!this.warned.has(text)) this.context.run.warn("watch-failed", text);
    this.warned.add(text);
  }
}
