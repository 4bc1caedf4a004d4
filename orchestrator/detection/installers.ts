import { posix } from "node:path";
import { NODE_TOOLCHAINS } from "./node-toolchains.js";

/** A command that installs what manifests declare. */
interface Installer {
  /** Matches the command, less the variables in front of it. */
  command: RegExp;
  /** Node's and Python's installers can also build the project itself. */
  family: "node" | "python" | "download";
  /** Base names, or globs for them, of the files that decide what it installs. */
  manifests: string[];
  /** The folder that it fills, beside its manifest. */
  fills?: string;
}

/** A setup command, or a piece of one that can run by itself. */
export interface SetupPart {
  run: string;
  /** Where it runs, from the top of the worktree. */
  folder: string;
  installer?: Installer;
}

/** Options, each with at most one value. Any other word would name a package to add. */
const OPTIONS = String.raw`(?: -\S+(?: (?!-|run |exec )\S+)?)*`;
const withOptions = (start: string): RegExp => new RegExp(`^(?:${start})${OPTIONS}$`);

const PYTHON_MANIFESTS = [
  ...["pyproject.toml", "setup.py", "setup.cfg", ".python-version", "pip.conf", "*requirements*", "*constraints*"],
  ...["uv.toml", "uv.lock", "poetry.toml", "poetry.lock", "pdm.toml", "pdm.lock", "Pipfile", "Pipfile.lock"],
];

const INSTALLERS: Installer[] = [
  {
    command: withOptions(`(?:npm|pnpm|yarn|bun)${OPTIONS} (?:ci|install|i|clean-install)|yarn(?= --\\S+|$)(?!.* [^-])`),
    family: "node",
    manifests: [
      ...NODE_TOOLCHAINS.flatMap(({ manifests, lockfiles }) => [...manifests, ...Object.keys(lockfiles)]),
      ...[".pnpmfile.mjs", "*.patch", "binding.gyp", ".nvmrc", ".node-version", ".tool-versions", "mise.toml"],
    ],
    fills: "node_modules",
  },
  {
    command: withOptions(
      "uv (?:sync|venv(?: [\\w.]+)?)|poetry (?:install|sync)|pdm (?:install|sync)|pipenv (?:install|sync)",
    ),
    family: "python",
    manifests: PYTHON_MANIFESTS,
    fills: ".venv",
  },
  {
    command: /^(?:\S*\/)?(?:python[\d.]* -m (?:venv|pip install)|(?:uv pip|pip[\d.]*) (?:install|sync)) /,
    family: "python",
    manifests: PYTHON_MANIFESTS,
  },
  {
    command: withOptions("cargo fetch"),
    family: "download",
    manifests: ["Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml", ".cargo/config*"],
  },
  { command: withOptions("go mod download"), family: "download", manifests: ["go.mod", "go.sum", "go.work*"] },
  {
    command: withOptions("bundle install"),
    family: "download",
    manifests: ["Gemfile*", "*.gemspec", "version.rb", ".ruby-version", ".bundle/config"],
  },
  { command: withOptions("mix deps\\.get"), family: "download", manifests: ["mix.exs", "mix.lock"] },
  { command: withOptions("(?:dart|flutter) pub get"), family: "download", manifests: ["pubspec*"] },
  {
    command: withOptions("dotnet restore"),
    family: "download",
    manifests: [
      "*.*proj",
      "*.sln*",
      "*.props",
      "*.targets",
      "[Nn]u[Gg]et.[Cc]onfig",
      "global.json",
      "packages.lock.json",
    ],
  },
  { command: withOptions("swift package resolve"), family: "download", manifests: ["Package.{swift,resolved}"] },
  { command: /^corepack enable$/, family: "download", manifests: ["package.json"] },
];

/** A command of plain words, which means the same in a shell of its own, and what ends it or silences it. */
const PLAIN_COMMAND =
  /^\s*((?:[\w@.,/=:+[\] -]|'[\w.,[\]-]*'|"[\w.,[\]-]*")+?)(?: +>\s?\/dev\/null| 2>&1)* *(?:&&|(?: #.*)?(?:\n|$))/;
const COMMENTS = /^(?:\s*#.*\n)*/;
const SUBSHELL = /^\s*\(([^()]*)\) *(?:&&|\n|$)/;
const VARIABLES = /^(?:\w+=\S* +)*/;
const CHANGE_OF_FOLDER = /^cd (\w[\w./-]*|\.\/[\w./-]+)$/;

/** Parts the installers that a command begins with from the rest, so that `npm ci && make` need not install each time. */
export function setupParts(command: string): SetupPart[] {
  const { parts, rest, folder } = leadingInstallers(command, ".");
  // After `||`, `;` or `&`, the rest may be meant to run even when an installer has failed.
  if (parts.length === 0 || /\|\||;|(?<![&>])&(?![&>])/.test(rest)) return [{ run: command, folder: "." }];
  // A pipe on the last of several rows must still fail when any of its stages does.
  const firstRow = command.trim().includes("\n") && rest.includes("|") ? "true\n" : "";
  return rest ? [...parts, { run: firstRow + rest, folder }] : parts;
}

/** The installers at the start of a command, what is left after them, and the folder in which that runs. */
function leadingInstallers(command: string, start: string): { parts: SetupPart[]; rest: string; folder: string } {
  const parts: SetupPart[] = [];
  let [rest, folder] = [command, start];
  for (;;) {
    rest = rest.replace(COMMENTS, "");
    const subshell = SUBSHELL.exec(rest);
    const match = subshell ?? PLAIN_COMMAND.exec(rest);
    if (!match) break;
    const run = match[1] ?? "";
    const inner = subshell && leadingInstallers(run, folder);
    const [, target] = CHANGE_OF_FOLDER.exec(run) ?? [];
    const installer = INSTALLERS.find(({ command }) => command.test(run.replace(VARIABLES, "").replace(/ +/g, " ")));
    if (inner?.rest) break;
    if (inner) parts.push(...inner.parts);
    else if (installer) parts.push({ run, folder, installer });
    else if (target && !target.includes("..")) folder = posix.join(folder, target);
    else break;
    rest = rest.slice(match[0].length);
  }
  return { parts, rest: rest.trim(), folder };
}

/** The variables that are set in front of a command, as written, and its words. */
export function splitCommand(run: string): { variables: string; words: string[] } {
  const variables = VARIABLES.exec(run)?.[0] ?? "";
  return { variables, words: run.slice(variables.length).replace(/["']/g, "").split(/ +/) };
}
