import { parse } from "smol-toml";
import type { RootFiles } from "./root-files.js";

/** Where a package is declared: among those that are always installed, or in a named group or extra. */
type Declaration = { in: "main" } | { in: "group" | "extra"; name: string };

export interface Pyproject {
  /** The value at these keys, if any. */
  at(...keys: string[]): unknown;
  declarationOf(packageName: string): Declaration | undefined;
}

export function readPyproject(project: RootFiles): Pyproject {
  const content: unknown = project.parse("pyproject.toml", parse);
  const at = (...keys: string[]): unknown => keys.reduce((table, key) => Object(table)[key], content);
  const namesAt = (...keys: string[]): string[] => Object.keys(Object(at(...keys)));
  const lists: [Declaration, unknown][] = [
    [{ in: "main" }, at("project", "dependencies")],
    [{ in: "main" }, at("tool", "uv", "dev-dependencies")],
    [{ in: "main" }, namesAt("tool", "poetry", "dev-dependencies")],
  ];
  for (const name of namesAt("dependency-groups")) lists.push([{ in: "group", name }, at("dependency-groups", name)]);
  for (const name of namesAt("tool", "poetry", "group")) {
    lists.push([{ in: "group", name }, namesAt("tool", "poetry", "group", name, "dependencies")]);
  }
  for (const table of [
    ["project", "optional-dependencies"],
    ["tool", "poetry", "extras"],
  ]) {
    for (const name of namesAt(...table)) lists.push([{ in: "extra", name }, at(...table, name)]);
  }
  // Last, since Poetry lists an extra's packages here too.
  lists.push([{ in: "main" }, namesAt("tool", "poetry", "dependencies")]);
  return { at, declarationOf: (packageName) => lists.find(([, list]) => requires(list, packageName))?.[0] };
}

/** A plugin, such as pytest-cov, brings its tool along. `mypy-extensions` is no plugin. */
function requires(list: unknown, packageName: string): boolean {
  const requirement = new RegExp(`^${packageName}${packageName === "pytest" ? "\\b" : "(?![\\w.-])"}`, "i");
  return Array.isArray(list) && list.some((item) => typeof item === "string" && requirement.test(item));
}
