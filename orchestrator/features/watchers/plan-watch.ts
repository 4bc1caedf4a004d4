import { statSync } from "node:fs";
import { UserError } from "../../../briefs/common/user-error.js";
import type { Intent } from "../../app/starting/intent.js";
import type { Controller } from "../../engine/controller.js";
import { adopt, takeUpLines } from "../../engine/sync-plan.js";
import { Agents } from "../../work/agents.js";

/** Takes up a plan that is edited while its run goes on. A version that does not validate changes nothing. */
export class PlanWatch {
  /** Nothing at first, so that an edit made since the plan was read is not missed. */
  private seen: string | undefined;
  private read: string | undefined;

  constructor(
    private readonly controller: Controller,
    private readonly reload: () => Promise<Intent>,
  ) {}

  poll(): void {
    const { planPath } = this.controller.place.run.record;
    const stats = planPath === undefined ? undefined : statSync(planPath, { throwIfNoEntry: false });
    const version = stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    // An editor may be halfway through saving, so a version must hold for two looks.
    const isSteady = version === this.seen;
    this.seen = version;
    if (!version || !isSteady || version === this.read) return;
    this.controller.startChore("plan", () => {
      this.read = version;
      return this.takeUp();
    });
  }

  private async takeUp(): Promise<void> {
    const { controller } = this;
    const { place } = controller;
    const { run } = place;
    try {
      const intent = await this.reload();
      if (Object.keys(intent.repos).some((name) => !run.record.repos?.[name])) {
        throw new UserError({
          code: "new-repository",
          problem: "It names a new repository.",
          fix: "Stop the run, and start it again.",
        });
      }
      await takeUpLines(controller, intent.plan?.lines ?? run.ordered, () => {
        adopt(run, { ...intent, record: { ...intent.record, brakes: run.record.brakes } }, place.repo.root);
        const agents = new Agents(place.repo.root, run.settings);
        for (const each of place.all) each.agents = agents;
      });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      run.warn(`The edited plan was not taken up. ${error.message} ${error.fix}`);
    }
  }
}
