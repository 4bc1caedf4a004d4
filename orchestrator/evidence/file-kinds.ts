// What a file is for, by the naming habits of the common ecosystems.

const TEST_CASE = /(^|\/)(test[_-][^/]*|tests?\.\w+|[^/]*[._-](test|spec)s?\.\w+|[^/]*[a-z](Test|Spec)s?\.\w+)$/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__mocks__|testdata|e2e)\//i;
const SNAPSHOT = /(^|\/)(__snapshots__|snapshots)\/|\.(snap|golden|ambr)$/;
const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|swift|exs?|c|cc|cpp|sh)$/;
const PROSE = /\.(md|mdx|rst|txt|adoc)$|(^|\/)(LICEN[CS]E|CHANGELOG|AUTHORS)[^/]*$/;
const LOCKFILE = /(\.lock(b|file)?|[.-]lock\.(json|ya?ml|hcl|toml)|\.sum|shrinkwrap\.(json|ya?ml))$/i;
const TOOL_MADE =
  /(^|\/)(vendor|dist|generated|__generated__)\/|\.(min\.\w+|map|pb\.\w+|(gen|generated)\.\w+)$|_pb2\.pyi?$/;

/** Files that decide what a test runner, a linter or a build does. */
const CHECK_CONFIG = new RegExp(
  `(^|/)(${[
    "(GNUm|[Mm])akefile|[Jj]ustfile|Taskfile\\.ya?ml|Rakefile|[^/]+\\.mk",
    "(vitest|vite|jest|playwright|eslint|ava|karma|babel|cypress|prettier|oxlint|stylelint)\\.(config|workspace|setup)\\.\\w+",
    "\\.(eslintrc|mocharc|nycrc|c8rc|golangci|oxlintrc|oxfmtrc|prettierrc|stylelintrc|rubocop)(\\.\\w+)?",
    "\\.(eslint|prettier|stylelint)ignore|\\.npmrc|\\.rspec",
    "tsconfig[^/]*\\.json|biome\\.jsonc?|(turbo|nx)\\.json|bunfig\\.toml",
    "pytest\\.ini|tox\\.ini|setup\\.cfg|mypy\\.ini|\\.?ruff\\.toml|conftest\\.py|noxfile\\.py",
    "\\.flake8|\\.?pylintrc|\\.coveragerc|pyrightconfig\\.json|\\.?(clippy|rustfmt|nextest)\\.toml",
    "(phpunit|phpstan)\\.(xml|neon)(\\.dist)?|\\.mvn/maven\\.config",
    "\\.cargo/config\\.toml|\\.github/workflows/[^/]+|\\.gitlab-ci\\.yml",
  ].join("|")})$`,
);

/** A test, or something that only tests use. */
export function isTestFile(path: string): boolean {
  return TEST_CASE.test(path) || TEST_FOLDER.test(path) || SNAPSHOT.test(path);
}

export const isTestCase = (path: string): boolean => TEST_CASE.test(path) && !SNAPSHOT.test(path);
export const isSnapshot = (path: string): boolean => SNAPSHOT.test(path);
export const isSource = (path: string): boolean => SOURCE.test(path);
export const isProse = (path: string): boolean => PROSE.test(path);
export const isLockfile = (path: string): boolean => LOCKFILE.test(path);
export const looksGenerated = (path: string): boolean => isLockfile(path) || isSnapshot(path) || TOOL_MADE.test(path);
export const isCheckConfig = (path: string): boolean => CHECK_CONFIG.test(path);

/** What may stand between the start of a command and its program. */
const LEAD_IN = String.raw`(?:(?:\w+=\S*|if|elif|then|else|do|while|until|!|\.|exec|env|time|cross-env|timeout \S+|(?:uv|poetry|pdm|pipenv) run) +)*`;
const INTERPRETER = String.raw`(?<![\w.-])(?:sh|bash|zsh|node|tsx|ts-node|python[\d.]*|ruby|perl|php|bun|deno run|source) +(?:(?!--check |-n )-\S+ +|(?:-r|--require|--import|--loader) +\S+ +)*`;
/** A folder that a script works out, such as its own. */
const COMPUTED_FOLDER = String.raw`\$(?:\w+|\{[^}]*\}|\([^)]*\))"?/`;

/** Whether shell commands run this file as a program or a script, and do not merely read it. */
export function isProgramOf(commands: string, path: string): boolean {
  const names = path.split("/");
  if (!commands.includes(names.at(-1) ?? "")) return false;
  const literal = (parts: string[]): string => parts.join("/").replace(/[^\w/]/g, "\\$&");
  const spellings = names.map((_, at) => {
    const isFromHere =
      at === 0 || new RegExp(String.raw`\bcd (\./)?${literal(names.slice(0, at))}/?(?![\w./-])`).test(commands);
    return `(?:${COMPUTED_FOLDER}${isFromHere ? String.raw`|\./|` : ""})${literal(names.slice(at))}`;
  });
  const start = String.raw`(?:^|[;&|({])[ \t]*${LEAD_IN}|${INTERPRETER}`;
  return new RegExp(String.raw`(?:${start})["']?(?:${spellings.join("|")})(?![\w./-])`, "m").test(commands);
}
