import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import { ancestors } from "./paths.js";
import type { Repository } from "./repository.js";
import { splitNul } from "./run-git.js";

export interface Sorted {
  named: string[];
  others: string[];
}

/**
 * Sorts ignored paths by patterns in .gitignore syntax. Git names a folder that is ignored whole, not what is in it,
 * so one is looked into only when a pattern leads there: `.env` must not find every package's in `node_modules`.
 */
export function sortIgnored(root: string, paths: string[], patterns: string[]): Sorted {
  const sorted: Sorted = { named: [], others: [] };
  if (paths.length === 0) return sorted;
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  const visit = (path: string): void => {
    const isFolder = lstatSync(join(root, path), { throwIfNoEntry: false })?.isDirectory();
    if (rules.ignores(isFolder ? `${path}/` : path)) sorted.named.push(path);
    else if (isFolder && patterns.some((pattern) => leadsInto(pattern, path))) {
      for (const name of readdirSync(join(root, path))) visit(`${path}/${name}`);
    } else sorted.others.push(path);
  };
  paths.forEach(visit);
  return sorted;
}

function leadsInto(pattern: string, folder: string): boolean {
  const anywhere = pattern.startsWith("**/");
  return ancestors(pattern.replace(/^(\*\*)?\//, "").replace(/\/$/, "")).some((parent) =>
    anywhere ? `/${folder}`.endsWith(`/${parent}`) : folder === parent,
  );
}

/** The ignored files and folders of the user's checkout that `copy` names. */
export async function findCopies(repo: Repository, patterns: string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const { stdout } = await repo.git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const paths = splitNul(stdout).map((path) => path.replace(/\/$/, ""));
  return [...new Set(sortIgnored(repo.root, paths, patterns).named)];
}
