import * as z from "zod";
import { GhError } from "./gh.js";
import { type GitHub, Text } from "./github.js";

const MARK_READY =
  "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }";

export const PullRequest = z.object({
  number: z.int(),
  node_id: z.string(),
  html_url: z.url(),
  state: z.string(),
  draft: z.boolean().default(false),
  body: Text,
  head: z.object({ label: z.string().nullish(), sha: z.string() }),
});

export type PullRequest = z.output<typeof PullRequest>;

export interface NewPullRequest {
  head: string;
  base: string;
  title: string;
  body: string;
}

/** The branch's open pull request or, failing that, one that was merged or closed at this very commit. */
export async function findPullRequest(
  github: GitHub,
  branch: string,
  commit?: string,
): Promise<PullRequest | undefined> {
  const label = `${github.address.owner}:${branch}`;
  const listed = await github.list("/pulls", PullRequest, { head: label, state: "all" });
  // Whatever the API makes of the filter, another branch's pull request must never be edited.
  const all = listed.filter(({ head }) => head.label?.toLowerCase() === label.toLowerCase());
  return all.find(({ state }) => state === "open") ?? all.find(({ head }) => head.sha === commit);
}

export async function openPullRequest(github: GitHub, proposal: NewPullRequest, draft = true): Promise<PullRequest> {
  try {
    return await github.send("POST", "/pulls", { ...proposal, draft }, PullRequest);
  } catch (error) {
    if (!(error instanceof GhError) || error.status !== 422) throw error;
    // Some plans have no drafts in private repositories.
    if (draft && /draft pull requests are not supported/i.test(error.answer))
      return openPullRequest(github, proposal, false);
    // Another clone may have come first.
    const rival = await findPullRequest(github, proposal.head);
    if (!rival) throw error;
    return rival;
  }
}

export async function setBody(github: GitHub, { number, body: current }: PullRequest, body: string): Promise<void> {
  if (body !== current) await github.send("PATCH", `/pulls/${number}`, { body }, PullRequest);
}

export function markReady(github: GitHub, { node_id: id }: PullRequest): Promise<void> {
  return github.mutate(MARK_READY, { id });
}
