import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const CONFIG_FILE = /^(\.commitlintrc(\.\w+)?|commitlint\.config\.\w+)$/;
const CONVENTIONAL_TYPES = "feat fix build chore ci docs perf refactor revert style test".split(" ");

/** What a conventional commit must keep to. */
export interface ConventionalRules {
  types: string[];
  longestSubject: number;
  longestRow: number;
}

/** The rules of `@commitlint/config-conventional`. */
export const DEFAULT_RULES: ConventionalRules = { types: CONVENTIONAL_TYPES, longestSubject: 100, longestRow: 100 };

/** The rules of a checkout whose commitlint config asks for conventional commits. A config that is code is never run. */
export function commitlintRules(root: string): ConventionalRules | undefined {
  const config = configIn(root);
  if (!/conventional|config-angular|type-enum/.test(config)) return undefined;
  // A rule reads the same in JSON, YAML and JavaScript, but for punctuation: its name, a level, "always", a value.
  const ruleValue = (rule: string, value: string): string | undefined =>
    new RegExp(`${rule}\\W+(?:2|\\w+\\.Error)\\W+always${value}`).exec(config)?.[1];
  const lengthOf = (rule: string, otherwise: number): number => Number(ruleValue(rule, "\\W+(\\d+)") ?? otherwise);
  const listed = ruleValue("type-enum", `[^\\w[]*?(\\[[^\\]]*|(?:\\s*- +["']?\\w+["']?(?=\\s))+)`);
  const isAngular = config.includes("config-angular");
  return {
    types:
      listed?.replace(/(\/\/|#).*/g, "").match(/\w+/g) ??
      CONVENTIONAL_TYPES.filter((type) => !isAngular || type !== "chore"),
    longestSubject: lengthOf("header-max-length", isAngular ? 72 : DEFAULT_RULES.longestSubject),
    longestRow: Math.min(
      lengthOf("body-max-line-length", DEFAULT_RULES.longestRow),
      lengthOf("footer-max-line-length", DEFAULT_RULES.longestRow),
    ),
  };
}

function configIn(root: string): string {
  const file = readdirSync(root).find((name) => CONFIG_FILE.test(name));
  try {
    if (file) return readFileSync(join(root, file), "utf8");
    return JSON.stringify(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).commitlint ?? "");
  } catch {
    return "";
  }
}
