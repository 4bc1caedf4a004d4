const ISSUES = "issues:";

/** What a run of labelled issues has in place of a plan's path. */
export function issueSource(label: string): string {
  return ISSUES + label;
}

export function issueLabelOf(planPath: string | undefined): string | undefined {
  return planPath?.startsWith(ISSUES) ? planPath.slice(ISSUES.length) : undefined;
}
