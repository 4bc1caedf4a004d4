import { posix } from "node:path";
import { MODE, type Repository } from "./repository.js";

const LINK_ENTRY = new RegExp(`(?:^|\\0)${MODE.link} blob (\\w+)\\t([^\\0]+)`, "g");
/** As many as a kernel follows. */
const MOST_HOPS = 40;

/** A tree's symbolic links: each path, with the text of its link. */
export type Links = ReadonlyMap<string, string>;

/**
 * The links of the last tree that was asked for. A run's trees differ little, so the next is found from the difference.
 */
const latest = new WeakMap<Repository, Promise<{ tree: string; links: Links }>>();

export async function linksIn(repo: Repository, tree: string): Promise<Links> {
  const known = latest.get(repo)?.catch(() => undefined);
  const next = (async (): Promise<{ tree: string; links: Links }> => {
    const last = await known;
    const isUsable = last && (last.tree === tree || (await repo.resolve(last.tree)));
    return { tree, links: isUsable ? await movedTo(repo, last, tree) : await listed(repo, tree) };
  })();
  latest.set(repo, next);
  return (await next).links;
}

/** Every path that opening `path` depends on: the links on its way, and then where it ends, if that is in the tree. */
export function linkChainOf(path: string, links: Links): string[] {
  const chain: string[] = [];
  const ahead = path.split("/");
  let here = ".";
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = posix.join(here, name);
    const target = links.get(next);
    if (target === undefined) here = next;
    else if (chain.push(next) > MOST_HOPS || posix.isAbsolute(target)) return chain;
    else ahead.unshift(...target.split("/"));
  }
  return /^\.\.?(\/|$)/.test(here) ? chain : [...chain, here];
}

async function listed(repo: Repository, tree: string): Promise<Links> {
  const { stdout } = await repo.git(["ls-tree", "-r", "-z", "--full-tree", tree]);
  const links = new Map<string, string>();
  for (const [, oid = "", path = ""] of stdout.matchAll(LINK_ENTRY)) links.set(path, String(await repo.read(oid)));
  return links;
}

async function movedTo(repo: Repository, last: { tree: string; links: Links }, tree: string): Promise<Links> {
  const changes = await repo.changes(last.tree, tree);
  const touched = changes.filter(({ before, after }) => before?.mode === MODE.link || after?.mode === MODE.link);
  if (touched.length === 0) return last.links;
  const links = new Map(last.links);
  for (const { path, after } of touched) {
    if (after?.mode === MODE.link) links.set(path, String(await repo.read(after.oid)));
    else links.delete(path);
  }
  return links;
}
