// A person may rewrite or delete the team's branch, and the claims then name landings that it does not have.
import { together } from "../../../briefs/common/together.js";
import { newLine } from "../../../machines/line.js";
import type { Repository } from "../../base/git/repository.js";
import { lineKeysIn } from "../../base/trailers.js";
import type { Claim } from "./claim.js";

/** The claims with a landing that is not in the tip's history. */
export async function claimsWithLostLandings(repo: Repository, tip: string, claims: Claim[]): Promise<Claim[]> {
  const landed = claims.flatMap(({ landings }) => landings.map(({ commit }) => commit));
  const found = await together(landed.filter((commit) => commit !== tip).map((commit) => repo.resolve(commit)));
  const present = new Set(found.flatMap((commit) => commit ?? []));
  const input = [...present, `^${tip}`, ""].join("\n");
  const beside = present.size > 0 ? (await repo.git(["rev-list", "--stdin"], { input })).stdout.split("\n") : [];
  for (const commit of beside) present.delete(commit);
  return claims.filter(({ landings }) => landings.some(({ commit }) => commit !== tip && !present.has(commit)));
}

/** A line whose landing is lost stays merged only if the tip still names it, as after a squash or a rebase. */
export async function forgetLandings(repo: Repository, tip: string, lost: Claim[]): Promise<void> {
  if (lost.length === 0) return;
  const keys = await lineKeysIn(repo, [tip]);
  for (const claim of lost) {
    const { line, landings } = claim;
    if (line.state === "merged" && !keys.has(landings.at(-1)?.key ?? ""))
      claim.line = { ...newLine(), words: line.words };
    claim.landings = [];
  }
}
