import { join } from "node:path";

export function ledgerFolder(commonDir: string): string {
  return join(commonDir, "autobuild");
}

/** A lock that every run of the repository shares. */
export function lockPathIn({ commonDir }: { commonDir: string }, name: string): string {
  return join(ledgerFolder(commonDir), "locks", encodeURIComponent(name));
}
