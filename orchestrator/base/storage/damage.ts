import { dirname, join } from "node:path";
import { quote } from "shell-quote";
import { UserError } from "../../../briefs/common/user-error.js";

export function damagedLedger(path: string, how: string): UserError {
  const folder = dirname(path);
  const aside = quote([join(folder, `damaged-${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}`)]);
  return new UserError({
    code: "damaged-ledger",
    problem: `The ledger ${path} is damaged: ${how}.`,
    fix: [
      "End any autobuild that is running here. Then set the ledger aside, and the next command starts a new one:",
      `  mkdir ${aside} && mv ${quote([path])}* ${aside}`,
      "Earlier runs can then not be resumed or undone. Their branches, logs and pinned work stay, and the next run pins what their worktrees hold. This lists the pinned commits:",
      `  grep -r . ${quote([join(folder, "pins")])}`,
    ].join("\n"),
  });
}
