import { resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { onlyReads, staysWithin } from "../../guard/allowed-commands.js";
import { refusalOf } from "../../guard/policy.js";
import { followLinks, type Surroundings, zoneOf } from "../../guard/zones.js";
import type { AcpJob } from "./adapter.js";
import { commandOf, pathsOf } from "./tool-call.js";

type Terms = Pick<AcpJob, "cwd" | "mode" | "allow" | "boundary">;

/** The answer to a request for permission: the guard's, within the session's mode. What cannot be judged is refused. */
export function isPermitted(call: ToolCallUpdate, terms: Terms, around: Surroundings): boolean {
  const { cwd, mode, boundary } = terms;
  const paths = pathsOf(call);
  const mayEdit = (): boolean => mode !== "reviewer" && !refusalOf({ kind: "edit", cwd, paths }, boundary, around);
  const isOurs = (path: string): boolean =>
    !path.startsWith("~") && ["worktree", "result"].includes(zoneOf(followLinks(path, cwd, around), boundary));
  switch (call.kind) {
    case "think":
      return true;
    case "read":
    case "search":
      return mode === "full" || (paths.length > 0 && paths.every(isOurs));
    case "edit":
    case "delete":
      return paths.length > 0 && mayEdit();
    case "move":
      return paths.length > 1 && mayEdit();
    case "execute":
      return mayRun(call, terms, around);
    case "fetch":
    case "other":
      return mode === "full";
    default:
      // Also `switch_mode`: in another mode, the agent might stop asking.
      return false;
  }
}

function mayRun(call: ToolCallUpdate, { cwd, mode, allow, boundary }: Terms, around: Surroundings): boolean {
  const { command, folder } = commandOf(call);
  if (!command.trim() || refusalOf({ kind: "shell", cwd: resolve(cwd, folder), command }, boundary, around))
    return false;
  return mode === "full" || (mode === "reviewer" ? onlyReads(command) : staysWithin(command, allow));
}
