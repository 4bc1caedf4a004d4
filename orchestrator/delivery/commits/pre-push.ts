import { writeFileSync } from "node:fs";
import type { Workshop } from "../../controller/workshop.js";
import type { Held } from "../../ledger/records.js";
import type { RefUpdate } from "../../remote/remote.js";
import { customsOf } from "./destination.js";
import { hasHook, withHookSlot } from "./hooks.js";
import { pushRefusal } from "./refusals.js";

/** Has the user's pre-push hook judge a push of the delivered branch, in a checkout of what is to be pushed. */
export async function prePush(shop: Workshop, update: RefUpdate, signal: AbortSignal): Promise<Held | undefined> {
  const { repo, remote } = shop;
  const { ref, to, from = "0".repeat(to.length) } = update;
  if (from === to || !hasHook(await customsOf(repo), "pre-push")) return undefined;
  const url = (await repo.git(["remote", "get-url", "--push", remote.name])).stdout.trim();
  const input = repo.scratchPath();
  writeFileSync(input, `${ref} ${to} ${ref} ${from}\n`);
  const view = { ref, head: to, tree: await repo.treeOf(to) };
  const refusal = await withHookSlot(shop, view, signal, (slot) => slot.runHook("pre-push", [remote.name, url], input));
  return refusal && pushRefusal(shop, refusal.output);
}
