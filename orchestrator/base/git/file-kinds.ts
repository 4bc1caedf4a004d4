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
    "(GNUm|[Mm])akefile|[Jj]ustfile|Taskfile\\.ya?ml|Rakefile",
    "(vitest|vite|jest|playwright|eslint|ava|karma|babel)\\.(config|workspace|setup)\\.\\w+",
    "\\.(eslintrc|mocharc|nycrc|c8rc|golangci)(\\.\\w+)?|\\.eslintignore|\\.npmrc|\\.rspec",
    "tsconfig[^/]*\\.json|biome\\.jsonc?|turbo\\.json|bunfig\\.toml",
    "pytest\\.ini|tox\\.ini|setup\\.cfg|mypy\\.ini|\\.?ruff\\.toml|conftest\\.py|noxfile\\.py",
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

/** Whether shell commands run this file as a program or a script, and do not merely read it. */
export function isProgramOf(commands: string, path: string): boolean {
  const start = String.raw`^|[;&|(] *|\b(sh|bash|zsh|node|tsx|python3?|ruby|perl|bun|deno run|source) +(-\S+ +)*`;
  const name = path.replace(/[^\w/]/g, "\\$&");
  return commands.includes(path) && new RegExp(String.raw`(${start})["']?(\./)?${name}(?![\w./-])`, "m").test(commands);
}
