// The program that a CLI runs before each tool call. Exit 2 refuses the call, and the agent is shown stderr.
import { readFileSync, writeSync } from "node:fs";
import { actionOf } from "./hook-call.js";
import { refusalOf } from "./policy.js";
import { realSystem } from "./real-system.js";
import { REFUSED } from "./reasons.js";

function judge(): string | undefined {
  try {
    const action = actionOf(JSON.parse(readFileSync(0, "utf8")));
    const boundary = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
    return action && refusalOf(action, boundary, realSystem({ ...process.env }));
  } catch (error) {
    return `${REFUSED} The guard could not check this call: ${(error as Error).message}`;
  }
}

const refusal = judge();
if (refusal) {
  writeSync(2, refusal);
  process.exitCode = 2;
}
