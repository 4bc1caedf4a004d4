import { resolve } from "node:path";
import { serve } from "../../mcp/server.js";
import type { Action } from "../options.js";

export const mcp: Action = async (flags) => {
  if (process.stdin.isTTY)
    process.stderr.write(
      "This is an MCP server, for an agent CLI to start: see `autobuild mcp --help`. Ctrl-D ends it.\n",
    );
  await serve(resolve(flags.C ?? "."));
  return 0;
};
