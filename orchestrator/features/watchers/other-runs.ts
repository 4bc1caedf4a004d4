import { modeOf } from "../../base/delivery-modes.js";
import { ignoreUnreachable } from "../../base/remote/remote.js";
import type { RunContext } from "../../engine/context.js";
import { takeInOtherFronts } from "../fronts/other-fronts.js";

/** Takes in what other clones and other fronts have done. */
export async function lookAtOtherRuns({ repos, sharing }: RunContext, signal: AbortSignal): Promise<void> {
  await sharing.sync().catch(ignoreUnreachable);
  // Without commits, the tip takes in the user's files only when a run begins.
  for (const place of repos)
    if (modeOf(place.run.settings).makesCommits) await takeInOtherFronts(sharing, place, signal);
}
