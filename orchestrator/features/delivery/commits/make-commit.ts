import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import type { GateFailure } from "../../../../briefs/roles/setbacks.js";
import type { Repository } from "../../../base/git/repository.js";
import type { RepoContext } from "../../../engine/context.js";
import { type CommitConfig, commitConfigOf } from "./commit-config.js";
import { type HookName, type HookSlot, hasHook, withHookSlot } from "./hooks.js";

/** A signer that waits for a passphrase must not hold up an unattended run. */
const SIGNING_MS = 30_000;
const HOOKS: HookName[] = ["prepare-commit-msg", "commit-msg", "post-commit"];

interface Draft {
  tree: string;
  parent: string;
  /** A second parent. */
  merges?: string | undefined;
  message: string;
}

export type CommitResult = { commit: string } | { failed: "message" | "signing"; output: string };

/**
 * What the user's own `git commit` on the branch `ref` would do after the pre-commit hook: their message hooks, their
 * name and their signature. Hooks have no say in the commit's tree or its parents.
 */
export async function makeCommit(
  place: RepoContext,
  ref: string,
  draft: Draft,
  signal: AbortSignal,
): Promise<CommitResult> {
  const { repo, run } = place;
  const commitConfig = await commitConfigOf(repo);
  const hasHooks = HOOKS.some((name) => hasHook(commitConfig, name));
  if (!hasHooks && !commitConfig.isSigned) return { commit: await plainCommit(repo, commitConfig, draft) };
  return withHookSlot(place, { ref, head: draft.parent, tree: draft.tree, isBare: !hasHooks }, signal, async (slot) => {
    const messageFile = join(slot.gitFolder, "COMMIT_EDITMSG");
    const refusal = await runMessageHooks(slot, draft, messageFile);
    if (refusal) return { failed: "message", output: refusal.output };

    const result = commitConfig.isSigned
      ? await signedCommit(repo, slot, draft, messageFile, Math.min(SIGNING_MS, run.settings.timeoutMs))
      : { commit: await plainCommit(repo, commitConfig, { ...draft, message: readFileSync(messageFile, "utf8") }) };
    if ("commit" in result && hasHook(commitConfig, "post-commit")) {
      await slot.run(`git update-ref HEAD ${result.commit}`);
      await slot.runHook("post-commit");
    }
    return result;
  });
}

async function runMessageHooks(slot: HookSlot, draft: Draft, messageFile: string): Promise<GateFailure | undefined> {
  writeFileSync(messageFile, `${draft.message}\n`);
  if (draft.merges) writeFileSync(join(slot.gitFolder, "MERGE_HEAD"), `${draft.merges}\n`);
  const refusal = await slot.runHook("prepare-commit-msg", [messageFile, draft.merges ? "merge" : "message"]);
  return refusal ?? slot.runHook("commit-msg", [messageFile]);
}

async function signedCommit(
  repo: Repository,
  slot: HookSlot,
  draft: Draft,
  messageFile: string,
  timeoutMs: number,
): Promise<CommitResult> {
  const file = repo.scratchPath();
  const parents = parentsOf(draft).flatMap((parent) => ["-p", parent]);
  const sign = quote(["git", "commit-tree", "-S", ...parents, "-F", messageFile, draft.tree]);
  const failure = await slot.run(`${sign} >${quote([file])}`, timeoutMs);
  if (failure) return { failed: "signing", output: failure.output };
  const commit = readFileSync(file, "utf8").trim();
  await slot.exportCommit(commit);
  return { commit };
}

/** Under the user's name, with no hook and no signature. */
export function plainCommit(repo: Repository, commitConfig: CommitConfig, draft: Draft): Promise<string> {
  const [author, committer] = [`${commitConfig.author} ${now()}`, `${commitConfig.committer} ${now()}`];
  return repo.commit({ tree: draft.tree, parents: parentsOf(draft), message: draft.message, author, committer });
}

/** Reads a commit back, to see that it has the tree and the parents that it was meant to have. */
export async function matchesDraft(repo: Repository, commit: string, draft: Draft): Promise<boolean> {
  const headers = [`tree ${draft.tree}`, ...parentsOf(draft).map((parent) => `parent ${parent}`), "author "];
  return (await repo.read(commit))?.toString().startsWith(headers.join("\n")) ?? false;
}

function parentsOf({ parent, merges }: Draft): string[] {
  return merges ? [parent, merges] : [parent];
}

/** As git writes a date. */
function now(): string {
  const date = new Date();
  return `${Math.floor(date.getTime() / 1000)} ${/[+-]\d{4}/.exec(date.toTimeString())?.[0] ?? "+0000"}`;
}
