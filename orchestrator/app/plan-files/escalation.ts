import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../../briefs/common/is-record.js";
import { UserError } from "../../../briefs/common/user-error.js";
import { locatePlan, readPlan } from "../../../briefs/read-plan.js";
import type { SettingsLayer } from "../../../briefs/settings/settings-schema.js";
import { withNotifyDigested } from "../../base/settings/notify-digest.js";

/** The settings that widen what an agent may do, or choose a program to run as one. */
const LIFTING = ["permissions", "runners", "allow", "passEnv", "reserved", "copy", "notify"] as const;

/** Refuses options, or a plan, that set one of them to anything but what a person has started the run with. */
export async function refuseEscalation(
  plan: string | undefined,
  given: SettingsLayer = {},
  accepted: SettingsLayer = {},
): Promise<void> {
  const planned = plan !== undefined && existsSync(locatePlan(plan).file) ? (await readPlan(plan)).settings : {};
  const lifted = [given, planned]
    // A run stores its `notify` as a digest, though format 1 has the command itself.
    .map((layer) => liftedIn(layer.notify === accepted.notify ? layer : withNotifyDigested(layer), accepted))
    .find(Boolean);
  if (!lifted) return;
  throw new UserError({
    code: "person-only",
    problem: `Only a person can set "${lifted}".`,
    fix: "Take it out. The user can put it in autobuild.yaml, or start the run with `autobuild run` in a terminal.",
  });
}

/** An entry under `repos` has settings of its own, and they count too. */
function liftedIn(asked: unknown, accepted: unknown): string | undefined {
  const [wanted, allowed] = [fieldsOf(asked), fieldsOf(accepted)];
  const isLifted = (key: string): boolean =>
    wanted[key] !== undefined && wanted[key] !== "confined" && !isDeepStrictEqual(wanted[key], allowed[key]);
  const inRepos = Object.entries(fieldsOf(wanted.repos)).map(([name, own]) =>
    liftedIn(own, fieldsOf(allowed.repos)[name]),
  );
  return LIFTING.find(isLifted) ?? inRepos.find(Boolean);
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}
