import { UserError } from "../../briefs/common/user-error.js";
import type { Role } from "../../briefs/roles/results.js";

interface Delegation {
  role: Role;
  run: string;
  line: string;
  attempt: number;
}

/** The variables that tell a session its role and line, and any autobuild that it starts that it is delegated. */
export function delegationVariables({ role, run, line, attempt }: Delegation): Record<string, string> {
  return {
    AUTOBUILD_ROLE: role,
    AUTOBUILD_RUN: run,
    AUTOBUILD_LINE: line,
    AUTOBUILD_ATTEMPT: String(attempt),
    AUTOBUILD_DELEGATED: "1",
    CAUCE_DELEGATED: "1",
  };
}

export function isDelegated(): boolean {
  return Boolean(process.env.AUTOBUILD_DELEGATED);
}

/** An agent that a run started must not pass, ship or redirect its own work, nor start more agents. */
export function refuseIfDelegated(action: string): void {
  if (!isDelegated()) return;
  throw new UserError({
    code: "delegated",
    problem: `This is a delegated session (AUTOBUILD_DELEGATED is set), so it cannot ${action}.`,
    fix: 'It can still read: status, show, diff and logs. For anything else, ask a person, as the "question" of your result.',
  });
}
