import * as z from "zod";
import type { Repository } from "../../../base/git/repository.js";
import type { Forge } from "../../../engine/ports.js";
import { readChecks } from "./checks.js";
import { readComments } from "./comments.js";
import { GitHub } from "./github.js";
import { findPullRequest, markReady, openPullRequest, PullRequestJson } from "./pull-requests.js";

export async function openGitHubForge(repo: Repository, remote: string, signal?: AbortSignal): Promise<Forge> {
  const github = await GitHub.open(repo, remote, signal);
  return {
    checkAccess: async () => void (await github.get("", z.object({}))),
    findPullRequest: (branch, commit) => findPullRequest(github, branch, commit),
    openPullRequest: (wanted) => openPullRequest(github, wanted),
    setBody: async ({ number }, body) =>
      void (await github.send("PATCH", `/pulls/${number}`, { body }, PullRequestJson)),
    markReady: (pull) => markReady(github, pull),
    isOpen: async (number) => (await github.get(`/pulls/${number}`, PullRequestJson)).state === "open",
    comments: (number) => readComments(github, number),
    checks: (commit) => readChecks(github, commit),
  };
}
