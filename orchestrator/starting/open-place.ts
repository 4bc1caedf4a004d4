import type { LineSpec, Plan } from "../../briefs/plan.js";
import type { Settings } from "../../briefs/settings.js";
import { together } from "../../briefs/together.js";
import { checkDestination } from "../delivery/commits/destination.js";
import type { Repository } from "../git/repository.js";
import type { Origin, Place } from "../ledger/records.js";
import { refuseInstalledCheckout } from "./installed-checkout.js";
import { findOrigin } from "./origin.js";
import { continueBranch, type Naming, withSharedDefaults } from "./shared-branch.js";

export interface Beginning {
  naming: Naming;
  /** Set when the branch may have some of this plan's lines already. */
  plan?: Plan | undefined;
  /** The lines that change this repository. */
  lines?: LineSpec[] | undefined;
  origin?: Origin | undefined;
}

/** A repository's part of a run: the `earlier` one under today's settings, or a new one. */
export async function openPlace(
  repo: Repository,
  given: Settings,
  earlier: Place | undefined,
  beginning: Beginning,
): Promise<Place> {
  const settings = await withSharedDefaults(repo, given, beginning.naming, earlier?.settings);
  const known = earlier?.origin ?? beginning.origin;
  const [found] = await together([
    known ?? findOrigin(repo, settings),
    settings.attempts > 0 && checkDestination(repo, settings),
    refuseInstalledCheckout(repo.root, settings, beginning.lines),
  ]);
  const fresh = { origin: found, settings };
  const start = !known && beginning.plan ? await continueBranch(repo, fresh, beginning.plan) : fresh;
  return { checkout: repo.root, ...start, tip: start.origin.baseline, landings: 0, delivered: {} };
}
