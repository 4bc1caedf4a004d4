import * as z from "zod";
import { clip } from "../../../../briefs/common/text.js";
import { together } from "../../../../briefs/common/together.js";
import type { PullRequestComment } from "../../../engine/ports.js";
import { Author, type GitHub, Text } from "./github.js";

const LONGEST_HUNK = 4_000;

const Comment = z.object({ id: z.int(), user: Author, body: Text });
const Review = Comment.extend({ state: z.string() });
const InlineComment = Comment.extend({
  pull_request_review_id: z.int().nullish(),
  path: z.string(),
  line: z.int().nullish(),
  diff_hunk: Text,
});

export async function readComments(github: GitHub, number: number): Promise<PullRequestComment[]> {
  // Reviews first: the comments of one that is submitted meanwhile then wait for the next look, together.
  const reviews = await github.list(`/pulls/${number}/reviews`, Review);
  const [inline, conversation] = await together([
    github.list(`/pulls/${number}/comments`, InlineComment),
    github.list(`/issues/${number}/comments`, Comment),
  ]);
  const all = [
    ...reviews
      .filter(({ state }) => state !== "PENDING" && state !== "DISMISSED")
      .map(({ id, user, state, body }) => {
        const own = inline.filter((comment) => comment.pull_request_review_id === id && comment.user === user);
        return {
          kind: "review" as const,
          id,
          user,
          parts: [state === "APPROVED" ? "" : body, ...own.map(describeInline)],
        };
      }),
    ...conversation.map(({ id, user, body }) => ({ kind: "comment" as const, id, user, parts: [body] })),
  ];
  const trusted: PullRequestComment[] = [];
  for (const { kind, id, user, parts } of all) {
    const text = parts.filter(Boolean).join("\n\n");
    if (text && (await github.canWrite(user))) trusted.push({ kind, id: String(id), author: user, text });
  }
  return trusted;
}

function describeInline({ path, line, diff_hunk, body }: z.output<typeof InlineComment>): string {
  // A hunk ends with the row that the comment is about.
  const rows = diff_hunk.split("\n").slice(-4).join("\n");
  return [`${path}${line ? `:${line}` : ""}`, clip(rows, LONGEST_HUNK), body].filter(Boolean).join("\n");
}
