/** A change that fails every other run passes this many in a row one time in eight. */
const GREENS_AFTER_RED = 3;

/** A tree on which a gate has been red. */
export interface TreeFailure {
  tree: string;
  /** The lines whose unmerged work it held. */
  lines: string[];
  /** The gate has also been green there, too seldom to pass. */
  isIntermittent: boolean;
  /** The gate has passed there all the same. */
  hasPassed: boolean;
}

/** How many times in a row a gate must be green on a tree, given where it has been red. */
export function greensNeeded(failures: TreeFailure[], tree: string, lines: string[]): number {
  const sharesLine = (failure: TreeFailure): boolean => failure.lines.some((id) => lines.includes(id));
  // Rework that leaves a race in must not get a fresh roll of the dice.
  const isSuspect = failures.some(
    (failure) => failure.tree === tree || (failure.isIntermittent && sharesLine(failure)),
  );
  const flakesAnyway = failures.some((failure) => failure.tree !== tree && failure.hasPassed && !sharesLine(failure));
  return isSuspect && !flakesAnyway ? GREENS_AFTER_RED : 1;
}
