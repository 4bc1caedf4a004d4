/** The folders above a path, from the top: `a/b/c` gives `a` and `a/b`. */
export function ancestors(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/"));
}

/** Whether a path, or a folder above it, is among `roots`. */
export function isWithin(path: string, roots: ReadonlySet<string>): boolean {
  return roots.size > 0 && (roots.has(path) || ancestors(path).some((folder) => roots.has(folder)));
}

/** The files of one name, such as `.gitignore`, whose rules can reach any of these paths. */
export function ruleFilesFor(paths: string[], name: string): string[] {
  return [name, ...[...new Set(paths.flatMap(ancestors))].map((folder) => `${folder}/${name}`)];
}
