import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadSettings, type SettingsRequest } from "../../../orchestrator/base/settings/load.js";
import { tempFolder } from "../../support/temp-repo.js";

export type Files = Record<string, string | object>;

/** A folder with these files; an object is written as JSON. Its `home/` is the user's home. */
export function projectWith(files: Files = {}) {
  const root = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  const load = (request: Partial<SettingsRequest> = {}) =>
    loadSettings({ root, flags: {}, env: { HOME: join(root, "home") }, defaultRunner: () => "claude", ...request });
  return { root, load };
}
