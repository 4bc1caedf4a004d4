import { quote } from "shell-quote";
import { listSome } from "../../briefs/text.js";
import type { Flag, Work } from "../../machines/line.js";

const MOST_NAMED = 20;

/** Names the new files that are no part of a change, since an ignore rule hides them. */
export function ignoredFlags({ ignored }: Work, repo: string | undefined): Flag[] {
  if (!ignored) return [];
  const { commit, paths, tooLarge } = ignored;
  const restore = quote(["git", "restore", "--source", commit, "--", ...(paths.length > 3 ? ["PATH"] : paths)]);
  const where = repo ? `, in ${repo}` : "";
  const texts = [
    paths.length > 0 &&
      `${listSome(paths, MOST_NAMED)}: new, but left out by an ignore rule. To get that${where}: ${restore}`,
    tooLarge.length > 0 &&
      `${listSome(tooLarge, MOST_NAMED)}: new, but left out by an ignore rule, and too large to keep`,
  ];
  return texts.flatMap((text) => (text ? { kind: "ignored", text } : []));
}
