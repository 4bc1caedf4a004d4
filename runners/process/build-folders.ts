import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Variables that name the folder in which a tool builds or installs a project. */
export const BUILD_FOLDERS =
  /^(CARGO_(BUILD_)?TARGET_DIR|CARGO_BUILD_BUILD_DIR|UV_PROJECT_ENVIRONMENT|PYTHONPYCACHEPREFIX|MYPY_CACHE_DIR|RUFF_CACHE_DIR|MIX_(BUILD_(ROOT|PATH)|DEPS_PATH)|NX_(CACHE|WORKSPACE_DATA)_DIRECTORY|TURBO_CACHE_DIR|npm_config_(modules|virtual_store)_dir)$/;

/** By a file that shows that a project uses the tool: what keeps the tool from working outside the worktree. */
const INSIDE_THE_WORKTREE: Record<string, Record<string, string>> = {
  "poetry.lock": { POETRY_VIRTUALENVS_CREATE: "true", POETRY_VIRTUALENVS_IN_PROJECT: "true" },
  Pipfile: { PIPENV_VENV_IN_PROJECT: "1" },
  "turbo.json": { TURBO_CACHE_DIR: ".turbo/cache" },
};

const CARGO_FOLDER = /\b(target|build)-dir["']?\s*=\s*["']([^"']*)/g;

/** Whether a path means the same folder in every worktree. */
export function isShared(path: string): boolean {
  return /^[/~]|^\{(?!workspace-root)|(^|\/)\.\.(\/|$)/.test(path);
}

/** Variables that overrule a tool's settings where those would have all checkouts build in one folder. */
export function ownBuildFolders(checkout: string, env: Record<string, string | undefined>): Record<string, string> {
  const own: Record<string, string> = {};
  for (const [file, variables] of Object.entries(INSIDE_THE_WORKTREE))
    if (existsSync(join(checkout, file))) Object.assign(own, variables);

  const home = join(env.HOME ?? homedir(), ".cargo");
  const shared = [
    // Even a relative path is shared there, since it starts at the settings' own folder.
    ...[home, env.CARGO_HOME ?? home].flatMap(cargoFoldersIn),
    ...cargoFoldersIn(join(checkout, ".cargo")).filter(({ path }) => isShared(path)),
  ];
  for (const { kind } of shared) {
    if (kind === "target") own.CARGO_TARGET_DIR = "target";
    else own.CARGO_BUILD_BUILD_DIR = "{workspace-root}/target";
  }
  return own;
}

function cargoFoldersIn(folder: string): { kind: string; path: string }[] {
  return ["config", "config.toml"]
    .map((name) => join(folder, name))
    .filter((file) => existsSync(file))
    .flatMap((file) => [
      ...readFileSync(file, "utf8")
        .replace(/^\s*#.*/gm, "")
        .matchAll(CARGO_FOLDER),
    ])
    .map(([, kind = "", path = ""]) => ({ kind, path }));
}
