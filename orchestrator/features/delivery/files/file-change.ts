export interface FileChange {
  path: string;
  /** `merge`: the user also changed it, and both changes survive. */
  action: "add" | "change" | "merge" | "delete" | "conflict";
  /** What the conflict is, as a short phrase. */
  why?: string;
}

/** Why each conflicted path is a conflict. */
export type Conflicts = Map<string, string>;

/** One entry per path, in order; a conflict takes the place of any other action. */
export function withConflicts(changes: FileChange[], conflicts: Conflicts): FileChange[] {
  return [
    ...changes.filter(({ path }) => !conflicts.has(path)),
    ...[...conflicts].map(([path, why]): FileChange => ({ path, action: "conflict", why })),
  ].sort((a, b) => (a.path < b.path ? -1 : 1));
}
