import { join, relative } from "node:path";
import type { DeliveryMode } from "../../briefs/settings/settings.js";
import type { Repository } from "../base/git/repository.js";
import { placesOf } from "../base/ledger/places.js";
import type { RunLedger } from "../base/ledger/run-ledger.js";
import { RunState } from "../base/ledger/run-state.js";
import type { Preview } from "../features/delivery/preview.js";
import { chooseDestination } from "./compose.js";

/** What a delivery would do in all of a run's repositories, in `mode` or else in each one's own. It changes nothing. */
export async function previewDelivery(
  home: Repository,
  ledger: RunLedger,
  mode: DeliveryMode | undefined,
): Promise<Preview> {
  const all: Preview = { changes: [] };
  const run = new RunState(ledger);
  for (const [name, { checkout, settings, landings }] of placesOf(ledger.record())) {
    const repo = name === undefined ? home : await home.repositoryAt(checkout);
    const destination = await chooseDestination({ ...settings, deliver: mode ?? settings.deliver });
    const { changes, held }: Preview =
      landings > 0 ? await destination.preview({ repo, run: run.in(name) }) : { changes: [] };
    all.changes.push(
      ...changes.map((change) => ({ ...change, path: join(relative(home.root, repo.root), change.path) })),
    );
    all.held ??= held;
  }
  return all;
}
