import type { RootFiles } from "./root-files.js";

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

export interface Target {
  prerequisites: string[];
  recipe: string;
}

const ASSIGNMENT = /^(?:export +)?(\w+)\s*([:?+]*)=\s*(.*)/;
const RULE = /^([^\s:#=][^:#=]*)::?(?![:=])([^;#=]*)(?:;(.*)|#.*)?$/;
const VARIABLE = /\$[({](\w+)[)}]/g;

/** Read as text: asking `make` would run the file's `$(shell …)` calls before the user has agreed to anything. */
export function readMakeTargets(project: Pick<RootFiles, "text">): Map<string, Target> {
  const text = MAKEFILES.map((name) => project.text(name)).find(Boolean) ?? "";
  const variables = new Map([["MAKE", "make"]]);
  const targets = new Map<string, Target>();
  const expand = (line: string): string => line.replace(VARIABLE, (whole, name) => variables.get(name) ?? whole);
  let current: Target[] = [];
  for (const line of text.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
    const [, variable, operator, value = ""] = ASSIGNMENT.exec(line) ?? [];
    const [, names, prerequisites = "", inline] = RULE.exec(line) ?? [];
    if (variable) {
      variables.set(variable, expand(operator === "+" ? `$(${variable}) ${value}` : value));
    } else if (names) {
      current = words(expand(names)).map((name) => {
        const target = targets.get(name) ?? { prerequisites: [], recipe: "" };
        target.prerequisites.push(...words(expand(prerequisites)));
        targets.set(name, target);
        return target;
      });
    }
    const command = line.startsWith("\t") ? line : inline;
    if (command) for (const target of current) target.recipe += `${command.replace(/^[\s@+-]+/, "")}\n`;
  }
  // A recipe may use a variable that is set further down.
  for (const target of targets.values()) target.recipe = expand(target.recipe);
  return targets;
}

function words(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
