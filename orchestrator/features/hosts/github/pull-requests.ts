import * as z from "zod";
import type { NewPullRequest, PullRequest } from "../../../engine/ports.js";
import { GhError } from "./gh.js";
import { type GitHub, Text } from "./github.js";

const MARK_READY =
  "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }";

export const PullRequestJson = z.object({
  number: z.int(),
  node_id: z.string(),
  html_url: z.url(),
  state: z.string(),
  draft: z.boolean().default(false),
  body: Text,
  head: z.object({ label: z.string().nullish(), sha: z.string() }),
});

export async function findPullRequest(
  github: GitHub,
  branch: string,
  commit?: string,
): Promise<PullRequest | undefined> {
  const label = `${github.address.owner}:${branch}`;
  const listed = await github.list("/pulls", PullRequestJson, { head: label, state: "all" });
  // Whatever the API makes of the filter, another branch's pull request must never be edited.
  const all = listed.filter(({ head }) => head.label?.toLowerCase() === label.toLowerCase());
  const found = all.find(({ state }) => state === "open") ?? all.find(({ head }) => head.sha === commit);
  return found && fromJson(found);
}

export async function openPullRequest(github: GitHub, wanted: NewPullRequest, draft = true): Promise<PullRequest> {
  try {
    return fromJson(await github.send("POST", "/pulls", { ...wanted, draft }, PullRequestJson));
  } catch (error) {
    if (!(error instanceof GhError) || error.status !== 422) throw error;
    // Some of GitHub's price plans have no drafts in private repositories.
    if (draft && /draft pull requests are not supported/i.test(error.answer))
      return openPullRequest(github, wanted, false);
    // Another clone may have come first.
    const rival = await findPullRequest(github, wanted.head);
    if (!rival) throw error;
    return rival;
  }
}

export function markReady(github: GitHub, { id }: PullRequest): Promise<void> {
  return github.mutate(MARK_READY, { id });
}

function fromJson({ node_id, number, html_url, state, draft, body }: z.output<typeof PullRequestJson>): PullRequest {
  return { id: node_id, number, url: html_url, isOpen: state === "open", isDraft: draft, body };
}
