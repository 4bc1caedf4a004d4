import { resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { isAllowedScript, onlyReads } from "../../guard/allowed-commands.js";
import { refusalOf } from "../../guard/policy.js";
import { followLinks, type SystemView, zoneOf } from "../../guard/zones.js";
import type { AcpJob } from "./adapter.js";
import { commandOf, pathsOf } from "./tool-call.js";

type SessionRules = Pick<AcpJob, "cwd" | "mode" | "allow" | "boundary">;

/** The answer to a request for permission: the guard's, within the session's mode. What cannot be judged is refused. */
export function isPermitted(call: ToolCallUpdate, rules: SessionRules, system: SystemView): boolean {
  const { cwd, mode, boundary } = rules;
  const paths = pathsOf(call);
  const mayEdit = (): boolean => mode !== "reviewer" && !refusalOf({ kind: "edit", cwd, paths }, boundary, system);
  const isOurs = (path: string): boolean =>
    !path.startsWith("~") && ["worktree", "result"].includes(zoneOf(followLinks(path, cwd, system), boundary));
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
      return mayRun(call, rules, system);
    case "fetch":
    case "other":
      return mode === "full";
    default:
      // Also `switch_mode`: in another mode, the agent might stop asking.
      return false;
  }
}

function mayRun(call: ToolCallUpdate, { cwd, mode, allow, boundary }: SessionRules, system: SystemView): boolean {
  const { command, folder } = commandOf(call);
  if (!command.trim() || refusalOf({ kind: "shell", cwd: resolve(cwd, folder), command }, boundary, system))
    return false;
  return mode === "full" || (mode === "reviewer" ? onlyReads(command) : isAllowedScript(command, allow));
}
