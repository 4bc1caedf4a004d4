import { basename, dirname, join, posix } from "node:path";
import { type SetupPart, splitCommand } from "../../../base/detection/installers.js";
import { RootFiles } from "../../../base/detection/root-files.js";
import type { Inputs } from "../../../base/ledger/setup-record.js";
import type { StepContext } from "./step.js";

/** Backends whose editable install only points at the sources. */
const PLAIN_BACKEND = /^(setuptools\.build_meta|hatchling\.build|uv_build|flit_core\.|poetry\.core\.|pdm\.backend)/;
/** Hooks, extensions and values that a build computes from the sources. */
const RUNS_A_BUILD =
  /^\[+tool\.(hatch\.(build|metadata)\..*(hooks|force-include)|poetry\.build|setuptools[.-](cmdclass|ext-modules|rust))|^\s*(build|ext-modules|cmdclass|custom-hook|run-setuptools|no-editable)\s*=/m;
const PATH_DEPENDENCY = /\{[^{}\n]*\b(path|file)\s*=[^{}\n]*\}|@ *(file:|\.|\{root)[^\n]*/g;
/** What builds read besides the manifests: a missing readme fails one, and a version may come from a source file. */
const METADATA = ["**/README*", "**/LICEN[CS]E*", "**/{__about__,_version,__version__,version}.py", "**/VERSION*"];

/** What a Python install depends on. Unset where it copies or compiles the project's own code. */
export async function pythonInputs(
  part: SetupPart,
  manifests: Inputs,
  context: StepContext,
): Promise<Inputs | undefined> {
  const { words } = splitCommand(part.run);
  if (words.includes("venv")) return manifests;
  // This installs outside the worktree, where the setup of any other may have changed the versions since.
  if (/^(pip|python)[\d.]*$/.test(words[0] ?? "") || words.includes("--system")) return undefined;
  const read = (path: string): string => new RootFiles(join(context.root, dirname(path))).text(basename(path));
  const files = await context.tracked("pyproject.toml", "setup.py", "Pipfile", "*.txt", "*.in");
  const named = (name: RegExp): string[] => files.filter((path) => name.test(basename(path)));

  const lists = new Set(files.filter((path) => manifests.paths?.includes(path) && /\.(txt|in)$/.test(path)));
  const requirements = words.includes("pip") || /pip[\d.]*$/.test(words[0] ?? "") ? words.slice(1) : undefined;
  for (const list of lists) {
    const listed = read(list).replace(/#.*/g, "").split(/\s+/);
    requirements?.push(...listed);
    for (const word of listed) {
      const other = posix.join(dirname(list), word.replace(/^(-[rc]|--\w+=)/, ""));
      if (files.includes(other)) lists.add(other);
    }
  }
  const paths = [...(manifests.paths ?? []), ...lists];
  const local = (requirements ?? []).flatMap((word, at, all) => {
    const option = all[at - 1] ?? "";
    const isLocal = /^(\.|file:)|^[\w-]+\//.test(word) || /^(-e|--editable)$/.test(option);
    return isLocal && !/^(-[rcp]|--(requirement|constraint|python))$/.test(option) ? option : [];
  });
  if (words.includes("--no-editable") || local.some((option) => !/^(-e|--editable)$/.test(option))) return undefined;
  if (requirements && local.length === 0 && !words.includes("pyproject.toml")) return { ...manifests, paths };

  const projects = named(/^(pyproject\.toml|Pipfile)$/).map(read);
  if (named(/^setup\.py$/).length > 0 || projects.some(buildsFromSources)) return undefined;
  const hasDynamicValues = projects.some((text) => /^dynamic\s*=/m.test(text));
  return {
    globs: [...manifests.globs, ...METADATA, ...(hasDynamicValues ? ["**/__init__.py"] : [])],
    paths,
    // Editable installs may list the packages and modules that they found.
    listed: ["**/__init__.py", "*.py", "src/*.py"],
  };
}

function buildsFromSources(manifest: string): boolean {
  const backend = /^build-backend\s*=\s*["'](.+)["']/m.exec(manifest)?.[1];
  const isCopied = ([dependency]: RegExpMatchArray): boolean =>
    !/\b(editable|develop)\s*=\s*true|file\s*=\s*["'](README|LICEN)/.test(dependency);
  return (
    (backend !== undefined && !PLAIN_BACKEND.test(backend)) ||
    RUNS_A_BUILD.test(manifest) ||
    [...manifest.matchAll(PATH_DEPENDENCY)].some(isCopied)
  );
}
