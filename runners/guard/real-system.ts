import { existsSync, readlinkSync } from "node:fs";
import type { Surroundings } from "./zones.js";

export function realSurroundings(env: Surroundings["env"]): Surroundings {
  return { env, exists: existsSync, linkTarget };
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
