import { existsSync, readlinkSync } from "node:fs";
import type { SystemView } from "./zones.js";

export function realSystem(env: SystemView["env"]): SystemView {
  return { env, exists: existsSync, linkTarget };
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
