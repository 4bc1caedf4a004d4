import { writeFileSync } from "node:fs";
import type { DeliveryProblem } from "../../../base/ledger/records.js";
import type { RefUpdate } from "../../../base/remote/remote.js";
import type { RepoContext } from "../../../engine/context.js";
import { commitConfigOf } from "./commit-config.js";
import { hasHook, withHookSlot } from "./hooks.js";
import { pushRefusal } from "./refusals.js";

/** Has the user's pre-push hook judge a push of the delivered branch, in a checkout of what is to be pushed. */
export async function prePush(
  place: RepoContext,
  update: RefUpdate,
  signal: AbortSignal,
): Promise<DeliveryProblem | undefined> {
  const { repo, remote } = place;
  const { ref, to, from = "0".repeat(to.length) } = update;
  if (from === to || !hasHook(await commitConfigOf(repo), "pre-push")) return undefined;
  const url = await remote.url("push");
  const input = repo.scratchPath();
  writeFileSync(input, `${ref} ${to} ${ref} ${from}\n`);
  const view = { ref, head: to, tree: await repo.treeOf(to) };
  const refusal = await withHookSlot(place, view, signal, (slot) =>
    slot.runHook("pre-push", [remote.name, url], input),
  );
  return refusal && pushRefusal(place, refusal.output);
}
