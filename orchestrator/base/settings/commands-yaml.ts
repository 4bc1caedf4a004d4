import { dump } from "js-yaml";

/** One setting as YAML, to paste or to write. Empty for no commands, since `[]` would switch detection off. */
export function commandsYaml(key: "verify" | "setup", commands: string[]): string {
  return commands.length > 0 ? dump({ [key]: commands }, { lineWidth: -1 }) : "";
}
