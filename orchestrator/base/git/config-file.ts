import { resolve } from "node:path";
import type { Repository } from "./repository.js";
import { splitNul } from "./run-git.js";

export interface GitSetting {
  /** As git lists it: the section and the name are in lower case. */
  key: string;
  /** Unset for a bare key, which means true. */
  value?: string | undefined;
}

export interface ListedGitSetting extends GitSetting {
  /** `system`, `global`, `local` or `worktree`. */
  scope: string;
  file: string;
}

/** What the config files say for the user's checkout, in git's order, with each include replaced by what it brings. */
export async function readGitSettings(repo: Repository): Promise<ListedGitSetting[]> {
  const fields = splitNul((await repo.git(["config", "-z", "--list", "--show-scope", "--show-origin"])).stdout);
  const settings: ListedGitSetting[] = [];
  for (let at = 0; at < fields.length; at += 3) {
    const [scope = "", origin = "", entry = ""] = fields.slice(at, at + 3);
    const [key = "", ...lines] = entry.split("\n");
    if (!origin.startsWith("file:") || /^include(if)?\./.test(key)) continue;
    const value = lines.length > 0 ? lines.join("\n") : undefined;
    settings.push({ scope, file: resolve(repo.root, origin.slice("file:".length)), key, value });
  }
  return settings;
}

/** The text of a config file. `git config` would take a launch for each setting. */
export function configText(settings: GitSetting[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return settings
    .map(({ key, value }) => {
      const [section, ...middle] = key.split(".");
      const name = middle.pop();
      const header = middle.length > 0 ? `${section} ${quoted(middle.join("."))}` : section;
      return `[${header}]\n\t${name}${value === undefined ? "" : ` = ${quoted(value)}`}\n`;
    })
    .join("");
}
