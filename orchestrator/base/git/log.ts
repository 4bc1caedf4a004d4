import { randomUUID } from "node:crypto";
import { porcelain } from "./porcelain.js";
import type { Repository } from "./repository.js";

/** The subjects and whole messages of the commits that `git log` lists, given these options and revisions. */
export async function readLog(
  repo: Repository,
  args: string[],
): Promise<readonly { subject: string; message: string }[]> {
  const flags = Object.fromEntries(["--no-show-signature", ...args, "--"].map((arg) => [arg, null]));
  // A message could hold the default splitter.
  const options = { format: { subject: "%s", message: "%B" }, splitter: randomUUID(), ...flags };
  return (await porcelain(repo, (git) => git.log(options))).all;
}
