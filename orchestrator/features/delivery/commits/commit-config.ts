import { resolve } from "node:path";
import { together } from "../../../../briefs/common/together.js";
import { UserError } from "../../../../briefs/common/user-error.js";
import type { Repository } from "../../../base/git/repository.js";
import { commitlintRules } from "./commitlint.js";
import { type MessageStyle, messageStyle } from "./subject.js";

/** How the user commits in this checkout. */
export interface CommitConfig {
  /** Name and address, without a date. */
  author: string;
  committer: string;
  isSigned: boolean;
  /** Absolute, since an ignored folder such as `.husky/_` exists only in the checkout. */
  hooksPath: string;
  /** The events that have a hook in git's config, as newer versions allow. */
  configuredHooks: string[];
  style: MessageStyle;
}

const known = new WeakMap<Repository, Promise<CommitConfig>>();

export function commitConfigOf(repo: Repository): Promise<CommitConfig> {
  const commitConfig = known.get(repo) ?? readCommitConfig(repo);
  known.set(repo, commitConfig);
  return commitConfig;
}

async function readCommitConfig(repo: Repository): Promise<CommitConfig> {
  const ask = async (...args: string[]): Promise<string> =>
    (await repo.git(args, { asUser: true, allow: [1, 128] })).stdout.trim();
  const identity = async (role: string): Promise<string> =>
    (await ask("var", `GIT_${role}_IDENT`)).replace(/ \S+ \S+$/, "");
  const [author, committer, signs, hooks, events, log] = await together([
    identity("AUTHOR"),
    identity("COMMITTER"),
    ask("config", "--type=bool", "commit.gpgSign"),
    ask("rev-parse", "--git-path", "hooks"),
    ask("config", "--get-regexp", "^hook\\..*\\.event$"),
    ask("log", "-30", "--no-merges", "--no-show-signature", "--format=%s"),
  ]);
  if (!author || !committer) {
    throw new UserError({
      code: "no-identity",
      problem: "git does not know who you are, so nothing can be committed.",
      fix: 'Set `git config --global user.name "NAME"` and `user.email`, or pass --deliver files.',
    });
  }
  const configuredHooks = events.split("\n").map((row) => row.slice(row.lastIndexOf(" ") + 1));
  const style = messageStyle(log.split("\n").filter(Boolean), commitlintRules(repo.root));
  return {
    author,
    committer,
    isSigned: signs === "true",
    hooksPath: resolve(repo.root, hooks),
    configuredHooks,
    style,
  };
}
