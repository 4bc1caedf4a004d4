/** Where a run's lines come from. It is fixed when the run is created. */
export type Source =
  | { kind: "goal" }
  | { kind: "file"; path: string }
  /** The open issues that `query` selects. `tracker` is a name that `app/compose.ts` knows. */
  | { kind: "tracker"; tracker: string; query: string }
  /** `autobuild review`: a person's own work is the first baseline, and is judged against `base`. */
  | { kind: "review"; base: string; fix: boolean };

export type TrackerSource = Extract<Source, { kind: "tracker" }>;

/** Whether the run has a list of lines, rather than the single one of a goal or a review. */
export function hasPlan({ kind }: Source): boolean {
  return kind === "file" || kind === "tracker";
}

export function planPathOf(source: Source | undefined): string | undefined {
  return source?.kind === "file" ? source.path : undefined;
}

/** What people and public JSON call the plan. Run ids and branch names derive from it, so it must not change. */
export function planNameOf(source: Source): string | undefined {
  return source.kind === "tracker" ? `issues:${source.query}` : planPathOf(source);
}

export function isSamePlan(one: Source, other: Source): boolean {
  if (one.kind === "tracker" && other.kind === "tracker")
    return one.tracker === other.tracker && one.query === other.query;
  return one.kind === "file" && one.path === planPathOf(other);
}

/** A review without `--fix`, which changes nothing. */
export function onlyJudges(source: Source): boolean {
  return source.kind === "review" && !source.fix;
}
