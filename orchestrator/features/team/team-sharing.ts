import { retryRemote } from "../../base/remote/retry-remote.js";
import type { RepoContext } from "../../engine/context.js";
import type { Sharing } from "../../engine/ports.js";
import type { RunningSteps } from "../../engine/running-steps.js";
import { pushLanding } from "./push-landing.js";
import { serveInTeam } from "./requests.js";
import { Team } from "./team.js";

/** Shares a plan with other clones, through a git remote. */
export async function teamSharing(place: RepoContext, steps: RunningSteps): Promise<Sharing> {
  const { run, secrets } = place;
  const team = await Team.join(place, steps);
  return {
    isAlone: false,
    holds: (line) => team.holds(line),
    acquire: async (line, signal) => void (await retryRemote(run, () => team.claim(line), signal)),
    publish: (line, signal) => retryRemote(run, () => team.publish(line), signal),
    sync: () => team.sync(),
    push: (move, signal) => pushLanding(place, team, move, signal),
    route: (request, serve) => serveInTeam({ run, secrets, steps }, team, request, serve),
  };
}
