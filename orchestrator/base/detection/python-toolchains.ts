import { quote } from "shell-quote";
import { type Pyproject, readPyproject } from "./pyproject.js";
import type { RootFiles } from "./root-files.js";
import type { Checks } from "./tasks.js";
import { subcommands, type Toolchain } from "./toolchain.js";

const END_TO_END_FOLDERS = ["e2e", "tests/e2e", "test/e2e"];

export const uv: Toolchain = {
  manifests: ["pyproject.toml", "uv.toml", ".python-version"],
  lockfiles: { "uv.lock": "uv lock" },
  allow: subcommands("uv", "run sync lock add remove tree"),
  isUsed: (project) => managerOf(project) === "uv",
  detect(project) {
    const pyproject = readPyproject(project);
    const { checks, options } = findTools(project, pyproject, "uv run --no-sync", {
      group: "--group",
      extra: "--extra",
    });
    if (project.isInWorktrees("uv.lock")) {
      const members = pyproject.at("tool", "uv", "workspace") ? " --all-packages" : "";
      return { ...checks, setup: `uv sync --locked${members}${options}` };
    }
    // `uv sync` would write a lockfile.
    const itself = pyproject.at("build-system") ? " -e ." : "";
    return { ...checks, setup: `uv venv --allow-existing && uv pip install -r pyproject.toml${itself}${options}` };
  },
};

export const poetry: Toolchain = {
  manifests: ["pyproject.toml", "poetry.toml"],
  lockfiles: {
    // Poetry 1 upgrades unless told not to, and Poetry 2 rejects the option.
    "poetry.lock": "if poetry lock --help | grep -q -e --no-update; then poetry lock --no-update; else poetry lock; fi",
  },
  allow: subcommands("poetry", "run install lock add remove show check"),
  isUsed: (project) => managerOf(project) === "poetry",
  detect(project) {
    // Poetry cannot install without writing a lockfile, and its checks cannot run without an install.
    if (!project.isInWorktrees("poetry.lock")) return {};
    const { checks, options } = findTools(project, readPyproject(project), "poetry run", {
      group: "--with",
      extra: "--extras",
    });
    return { ...checks, setup: `poetry install${options}` };
  },
};

function managerOf(project: RootFiles): string | undefined {
  if (!project.has("pyproject.toml")) return undefined;
  const names = ["uv", "poetry"];
  return (
    names.find((name) => project.has(`${name}.lock`)) ??
    names.find((name) => new RegExp(`^\\[+tool\\.${name}[.\\]]`, "m").test(project.text("pyproject.toml")))
  );
}

/** The checks whose tools the project depends on, and the install options that bring those tools in. */
function findTools(
  project: RootFiles,
  { at, declarationOf }: Pyproject,
  run: string,
  optionFor: Record<"group" | "extra", string>,
): { checks: Checks; options: string } {
  const options = new Set<string>();
  const use = (tool: string, args: string): string | undefined => {
    const declared = declarationOf(tool);
    if (declared && declared.in !== "main") options.add(` ${optionFor[declared.in]} ${quote([declared.name])}`);
    return declared && `${run} ${tool}${args}`;
  };
  const skipped = END_TO_END_FOLDERS.filter((folder) => project.has(folder)).map((folder) => ` --ignore ${folder}`);
  const checks = {
    // Which files mypy is meant for cannot be guessed: `mypy .` is red in most projects.
    types: at("tool", "mypy", "files") || at("tool", "mypy", "packages") ? use("mypy", "") : undefined,
    lint: use("ruff", " check --no-fix"),
    test: use("pytest", skipped.join("")),
  };
  return { checks, options: [...options].join("") };
}
