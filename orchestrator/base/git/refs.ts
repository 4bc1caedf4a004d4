export function branchName(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}

export const OWN_REFS = "refs/autobuild/";

/** What the names of a run's pins start with, and those of the refs that copy its team's claims. */
export function refsOf(run: string): string {
  return `${OWN_REFS}${run}/`;
}
