import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SlotConfig } from "../slot-config.js";

const SLOW_MS = 10_000;
const named = new WeakMap<SlotConfig, Set<string>>();

/** Suggests `inputs`, once, for a slow setup command that runs for each tree. */
export function suggestInputs(slotConfig: SlotConfig, command: string, tookMs: number): void {
  const commands = named.get(slotConfig) ?? new Set();
  if (tookMs <= SLOW_MS || commands.has(command)) return;
  named.set(slotConfig, commands.add(command));
  const words = command.match(/(?<![\w./-])(\.\/)?\w[\w./-]*/g) ?? [];
  const paths = words.map((word) => join(word)).filter((path) => existsSync(join(slotConfig.repo.root, path)));
  const inputs = [...new Set([...paths, "src/**"])];
  slotConfig.warn(
    "slow-setup",
    `Setup took ${Math.round(tookMs / 1000)}s, and runs again for each tree. To run it only when needed, list all that it reads under "setup" in autobuild.yaml, such as: {run: ${JSON.stringify(command)}, inputs: ${JSON.stringify(inputs)}}`,
  );
}
