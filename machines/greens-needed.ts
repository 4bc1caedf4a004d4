/** Three greens in a row let a change that fails half of the time through only once in eight. */
const GREENS_AFTER_RED = 3;

/** A tree on which a gate has been red. */
export interface TreeFailure {
  tree: string;
  /** The lines whose unmerged work was in that tree. */
  lines: string[];
  /** The gate has also been green on that tree, but not often enough in a row to pass. */
  isIntermittent: boolean;
  /** The gate has since passed on that tree. */
  hasPassed: boolean;
}

/** How many times in a row a gate must be green on a tree, given where it has been red. */
export function greensNeeded(failures: TreeFailure[], tree: string, lines: string[]): number {
  const sharesLine = (failure: TreeFailure): boolean => failure.lines.some((id) => lines.includes(id));
  // Later work of a line on which the gate came and went is suspect too, since it may still have the race.
  const isSuspect = failures.some(
    (failure) => failure.tree === tree || (failure.isIntermittent && sharesLine(failure)),
  );
  const flakesAnyway = failures.some((failure) => failure.tree !== tree && failure.hasPassed && !sharesLine(failure));
  return isSuspect && !flakesAnyway ? GREENS_AFTER_RED : 1;
}
