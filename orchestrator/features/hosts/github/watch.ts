import { listSome } from "../../../../briefs/common/text.js";
import { UserError } from "../../../../briefs/common/user-error.js";
import { lineKey } from "../../../../briefs/plans/fronts.js";
import type { LineSpec } from "../../../../briefs/plans/plan.js";
import { newLine } from "../../../../machines/line.js";
import type { Intent } from "../../../app/starting/intent.js";
import { branchName } from "../../../base/git/refs.js";
import { headRef, targetRef } from "../../../base/ledger/delivery-state.js";
import { issueLabelOf } from "../../../base/ledger/issue-source.js";
import { keysIn } from "../../../base/trailers.js";
import type { RepoContext } from "../../../engine/context.js";
import type { Controller } from "../../../engine/controller.js";
import { takeUpLines } from "../../../engine/sync-plan.js";
import { deliver } from "../../delivery/deliver.js";
import { takeIn } from "../../delivery/take-in.js";
import { checksId, type Feedback, readChecks, readComments } from "./feedback.js";
import { GitHub } from "./github.js";
import { PullRequest } from "./pull-request.js";

const MOST_ROUNDS = 3;
const SHORTEST_REST_MS = 1_000;
const LONGEST_REST_MS = 60_000;
/** How long a red check waits for the others to end. */
const PENDING_CHECKS_MS = 30 * 60_000;

/** While a watched run has nothing to do, looks for new issues, and for what is said about its pull requests. */
export class GitHubWatch {
  private restMs = SHORTEST_REST_MS;
  private dueAt = 0;
  /** When each commit was first seen to be red. */
  private readonly redSince = new Map<string, number>();
  private readonly warned = new Set<string>();

  constructor(
    private readonly controller: Controller,
    private readonly reload: () => Promise<Intent>,
  ) {}

  poll(): void {
    if (!this.controller.place.run.record.isIdle) {
      this.restMs = SHORTEST_REST_MS;
      this.dueAt = 0;
    } else if (Date.now() >= this.dueAt) this.controller.startChore("github", () => this.look());
  }

  private async look(): Promise<void> {
    const { place, signal } = this.controller;
    try {
      await deliver(place, { signal });
      await this.takeFeedback();
      if (issueLabelOf(place.run.record.planPath) !== undefined) await this.takeIssues();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.warnOnce(`GitHub could not be asked for news, and will be asked again. ${error.message}`);
    }
    this.dueAt = Date.now() + this.restMs;
    this.restMs = Math.min(LONGEST_REST_MS, this.restMs * 1.5);
  }

  private async takeIssues(): Promise<void> {
    const { place } = this.controller;
    const { plan, warnings } = await this.reload();
    for (const warning of warnings) this.warnOnce(warning);
    if (!plan) return;
    const hasNew = plan.lines.some(({ id }) => !place.run.lines.has(id));
    if (hasNew) await place.tipQueue.add(() => takeIn(place));
    await takeUpLines(this.controller, plan.lines, () => hasNew && place.run.update({ isIdle: false }));
  }

  private async takeFeedback(): Promise<void> {
    const { run, all, tipQueue } = this.controller.place;
    const round = 1 + run.ordered.reduce((most, spec) => Math.max(most, spec.round ?? 0), 0);
    const specs: LineSpec[] = [];
    for (const place of all) specs.push(...(await this.newLinesIn(place, round)));
    if (specs.length === 0) return;
    const names = listSome(specs.map(({ id }) => id));
    if (round > MOST_ROUNDS) {
      this.warnOnce(
        `All ${MOST_ROUNDS} rounds of feedback on the pull request are used, so this is left for you: ${names}.`,
      );
      return;
    }
    // It may be about commits that people have pushed to the branch.
    for (const place of all) await tipQueue.add(() => takeIn(place));
    run.transaction(() => {
      for (const [at, spec] of specs.entries()) run.ledger.saveSpec(spec, run.lines.size + at, newLine());
      run.load();
      run.update({ isIdle: false });
      run.info(`Took up feedback on the pull request, round ${round} of ${MOST_ROUNDS}: ${names}.`);
    });
  }

  private async newLinesIn(place: RepoContext, round: number): Promise<LineSpec[]> {
    const { run, repo, remote, secrets } = place;
    const { pullRequest, settings, milestone, plan } = run.record;
    if (settings.deliver !== "pr" || !pullRequest?.number) return [];
    const github = await GitHub.open(repo, remote.name, this.controller.signal);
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
        round,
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
    if (!this.warned.has(text)) this.controller.place.run.warn(text);
    this.warned.add(text);
  }
}
