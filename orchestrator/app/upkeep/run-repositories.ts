import type { Repository } from "../../base/git/repository.js";
import { placesOf } from "../../base/ledger/places.js";
import type { RunRecord } from "../../base/ledger/records.js";

/** A run's repositories, less those that are gone. */
export async function reposOf(home: Repository, record: RunRecord): Promise<[Repository, RunRecord][]> {
  const found: [Repository, RunRecord][] = [];
  for (const [name, place] of placesOf(record)) {
    const repo = name === undefined ? home : await home.repositoryAt(place.checkout).catch(() => undefined);
    if (repo) found.push([repo, place]);
  }
  return found;
}
