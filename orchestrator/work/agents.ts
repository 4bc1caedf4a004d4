import { together } from "../../briefs/common/together.js";
import { UserError } from "../../briefs/common/user-error.js";
import type { LineSpec } from "../../briefs/plans/plan.js";
import type { Rigor, Settings } from "../../briefs/settings/settings.js";
import { type Brakes, freeRunner, runnersFor } from "../../machines/brakes.js";
import type { Line } from "../../machines/line.js";
import { sessionEnvironment } from "../../runners/process/environment.js";
import { findRunner } from "../../runners/registry.js";
import type { Billing, Runner } from "../../runners/runner.js";
import type { Agent } from "../base/ledger/records.js";

export function rigorOf(settings: Settings, spec: LineSpec): Rigor {
  return spec.rigor ?? settings.rigor;
}

export function isReviewed(settings: Settings, spec: LineSpec): boolean {
  return rigorOf(settings, spec) !== "express";
}

/** Which runner takes which role, and who pays for it. */
export class Agents {
  readonly env: Record<string, string>;
  private readonly runners = new Map<string, Runner>();
  private readonly billings = new Map<string, Promise<Billing>>();

  constructor(
    checkout: string,
    private readonly settings: Settings,
  ) {
    this.env = sessionEnvironment({ env: process.env, checkout, passEnv: settings.passEnv });
  }

  /** For the session that a line is at: its own runner or, while that is paused, a stand-in. */
  runnerFor(spec: LineSpec, line: Line, brakes: Brakes): Runner {
    const names = runnersFor(this.settings, spec, line);
    return this.find(freeRunner(names, brakes, Date.now()) ?? names[0] ?? "");
  }

  billing(runner: Runner): Promise<Billing> {
    const billing = this.billings.get(runner.name) ?? runner.billing(this.env);
    this.billings.set(runner.name, billing);
    return billing;
  }

  /** Every runner that these lines may need, with its roles. Throws if one cannot be started. */
  cast(specs: LineSpec[], only?: "build" | "review"): Map<Runner, Set<"build" | "review">> {
    const cast = new Map<Runner, Set<"build" | "review">>();
    const add = (names: string[], role: "build" | "review"): void => {
      if (only && only !== role) return;
      for (const runner of names.map((name) => this.find(name)))
        cast.set(runner, (cast.get(runner) ?? new Set()).add(role));
    };
    for (const spec of specs) {
      const builders = spec.runner ?? this.settings.runner;
      const reviewer = spec.reviewer ?? this.settings.reviewer;
      if (!spec.manual) add(builders, "build");
      if (isReviewed(this.settings, spec)) add(reviewer ? [reviewer] : builders, "review");
    }
    for (const name of this.settings.fallback) this.find(name);
    for (const [runner, roles] of cast) {
      const problem = roles.has("build") && runner.refusal?.(this.settings.permissions, this.env);
      if (problem)
        throw new UserError({
          code: "runner-refuses",
          problem,
          fix: 'Leave "permissions" at confined, or pick another runner.',
        });
    }
    return cast;
  }

  describe(specs: LineSpec[], only?: "build" | "review"): Promise<Agent[]> {
    return together(
      [...this.cast(specs, only)].map(async ([runner, roles]) => ({
        runner: runner.name,
        roles: [...roles],
        billing: await this.billing(runner),
      })),
    );
  }

  find(name: string): Runner {
    const runner = this.runners.get(name) ?? findRunner(name, this.settings.runners, this.env);
    this.runners.set(name, runner);
    return runner;
  }
}
