import { statSync } from "node:fs";
import { UserError } from "../../../briefs/common/user-error.js";
import type { Intent } from "../../base/ledger/intent.js";
import { adoptIntent } from "../../engine/adopt-intent.js";
import { takeUpEditedPlan } from "../../engine/change-plan.js";
import type { RunContext } from "../../engine/context.js";
import type { Watcher } from "../../engine/ports.js";

/** Takes up a plan that is edited while its run goes on. A version that does not validate changes nothing. */
export class PlanWatch implements Watcher {
  readonly name = "plan";
  /** The file's version at the last poll. */
  private seen: string | undefined;
  /** The version last taken up. It starts unset, so that an edit made while the run was starting is not missed. */
  private read: string | undefined;

  constructor(
    private readonly context: RunContext,
    private readonly reload: () => Promise<Intent>,
  ) {}

  isDue(): boolean {
    const { source } = this.context.run.record;
    const stats = source.kind === "file" ? statSync(source.path, { throwIfNoEntry: false }) : undefined;
    const version = stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    // An editor may be halfway through saving, so a version must hold for two looks.
    const isSteady = version === this.seen;
    this.seen = version;
    return version !== undefined && isSteady && version !== this.read;
  }

  async look(): Promise<void> {
    const { run } = this.context;
    this.read = this.seen;
    try {
      const intent = await this.reload();
      if (Object.keys(intent.repos).some((name) => !run.record.repos?.[name])) {
        throw new UserError({
          code: "new-repository",
          problem: "It names a new repository.",
          fix: "Stop the run, and start it again.",
        });
      }
      const adopt = (): void =>
        adoptIntent(run, { ...intent, record: { ...intent.record, brakes: run.record.brakes } }, run.record.checkout);
      if (intent.plan) await takeUpEditedPlan(this.context, intent.plan.lines, adopt);
      else adopt();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      run.warn("plan-refused", `The edited plan was not taken up. ${error.message} ${error.fix}`);
    }
  }
}
