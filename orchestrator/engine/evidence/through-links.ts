import { literalGlob, matcher, normalizeGlob } from "../../../briefs/common/globs.js";
import { type Links, linkChainOf } from "../../base/git/links.js";

/** The globs, and all that they reach through links: `CLAUDE.md` may be `docs/agents.md` by another name. */
export function throughLinks(globs: string[], links: Links): string[] {
  if (links.size === 0) return globs;
  // A glob's plain start may be a link to a folder.
  const reached = new Set([...globs, ...globs.flatMap((glob) => linkChainOf(normalizeGlob(glob), links).at(-1) ?? [])]);
  for (let size = 0; size < reached.size; ) {
    size = reached.size;
    const isNamed = matcher([...reached]);
    for (const link of [...links.keys()].filter(isNamed))
      for (const path of linkChainOf(link, links)) reached.add(literalGlob(path));
  }
  return [...reached];
}
