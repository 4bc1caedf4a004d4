import { expect, test } from "vitest";
import { type Files, projectWith } from "./project-with.js";

const detected = (files: Files) => projectWith(files).load().detected;
const gatesFor = (scripts: object) => detected({ "package.json": { scripts } }).verify;
const node = (more = {}) => ({
  "package.json": { scripts: { test: "jest" }, devDependencies: { jest: "*" }, ...more },
});
const python = (toml: string) => ({ "pyproject.toml": `[project]\nname = "x"\n${toml}` });

test.each<[string, Files, string | undefined, string[]]>([
  ["npm", { ...node(), "package-lock.json": "" }, "npm ci", ["npm test"]],
  ["npm, no lockfile", node(), "npm install --no-package-lock", ["npm test"]],
  [
    "npm, an ignored lockfile",
    { ...node(), "package-lock.json": "", ".gitignore": "*-lock.json" },
    "npm install --no-package-lock",
    ["npm test"],
  ],
  ["npm, nothing to install", { ...node({ devDependencies: [] }), "package-lock.json": "" }, undefined, ["npm test"]],
  [
    "pnpm",
    { ...node(), "pnpm-lock.yaml": "", "package-lock.json": "" },
    "pnpm install --frozen-lockfile",
    ["pnpm test"],
  ],
  [
    "packageManager over a lockfile",
    { ...node({ packageManager: "pnpm@9.1.0" }), "yarn.lock": "" },
    "pnpm install --no-lockfile",
    ["pnpm test"],
  ],
  ["Yarn 1", { ...node(), "yarn.lock": "# yarn lockfile v1" }, "yarn install --frozen-lockfile", ["yarn test"]],
  ["Yarn 4", { ...node(), "yarn.lock": "#\n__metadata:\n" }, "yarn install --immutable", ["yarn test"]],
  ["bun", { ...node(), "bun.lock": "" }, "bun install --frozen-lockfile", ["bun run test"]],
  [
    "uv",
    {
      ...python(
        '[dependency-groups]\nqa = ["ruff>=1", "mypy"]\n[project.optional-dependencies]\ntest = ["pytest-cov"]',
      ),
      "uv.lock": "",
      "tests/e2e/test_a.py": "",
    },
    "uv sync --locked --group qa --extra test",
    ["uv run --no-sync ruff check --no-fix", "uv run --no-sync pytest --ignore tests/e2e"],
  ],
  [
    "uv, no lockfile",
    python('dependencies = ["mypy"]\n[tool.uv]\n[tool.mypy]\nfiles = "src"'),
    "uv venv --allow-existing && uv pip install -r pyproject.toml",
    ["uv run --no-sync mypy"],
  ],
  [
    "poetry",
    { ...python('[tool.poetry.group.test.dependencies]\npytest = "^8"'), "poetry.lock": "" },
    "poetry install --with test",
    ["poetry run pytest"],
  ],
  ["poetry, no lockfile", python('[tool.poetry.dev-dependencies]\npytest = "^8"'), undefined, []],
  [
    "cargo",
    { "Cargo.toml": "[workspace]", "Cargo.lock": 'source = "registry+x"' },
    "cargo fetch --locked",
    ["cargo test --workspace --locked"],
  ],
  ["cargo, no lockfile", { "Cargo.toml": "[package]" }, undefined, ["cargo test"]],
  [
    "go",
    { "go.mod": "", "go.sum": "", Makefile: "test:\n\tgo test" },
    "go mod download",
    ["go vet ./...", "go test ./..."],
  ],
  [
    "make",
    { Makefile: ".PHONY: test\nlint: ; sc *.sh\ntest: app ## Tests\n\t@./t\n" },
    undefined,
    ["make lint", "make test"],
  ],
  [
    "make, a fixer behind a variable",
    { Makefile: "test: fmt\n\t./t\nfmt:\n\t$(FMT) .\nFMT := black\n" },
    undefined,
    [],
  ],
  [
    "make, calling make",
    { Makefile: "test:\r\n\t$(MAKE) lint\r\n\t./t\r\nlint:\r\n\tsc\r\n" },
    undefined,
    ["make test"],
  ],
  [
    "make, calling a script that watches",
    { Makefile: "test:\n\tnpm test", "package.json": { scripts: { test: "jest --watch" } } },
    undefined,
    [],
  ],
  ["two languages", { ...node({ devDependencies: {} }), "Cargo.toml": "" }, undefined, ["npm test", "cargo test"]],
  ["a byte order mark", { "package.json": '\uFEFF{"scripts": {"test": "jest"}}' }, undefined, ["npm test"]],
  ["nothing known", { "README.md": "" }, undefined, []],
])("%s", (_, files, setup, verify) => {
  expect(detected(files)).toEqual({ setup: setup ? [setup] : [], verify });
});

test.each([
  'echo "Error: no test specified" && exit 1',
  "exit 0",
  "",
  "jest --watchAll",
  "tsc -w",
  "vitest watch",
  "nodemon --exec mocha",
  "ng test",
  "eslint --fix . && jest",
  "prettier -w .",
  "biome check --write",
  "jest -u",
  "playwright test",
  "cypress run",
  "jest --config test/jest-e2e.json",
  "jest && npm publish",
])("the script %j is no gate", (test) => {
  expect(gatesFor({ test })).toEqual([]);
});

test.each([
  "vitest",
  "jest --watchAll=false",
  "jest -w 2",
  "ng test --watch=false",
  "eslint --fix-dry-run .",
  "mocha -u tdd",
  "vitest run --exclude e2e",
  "black --check .",
  "echo Testing && node --test",
])("the script %j is a gate", (test) => {
  expect(gatesFor({ test })).toEqual(["npm test"]);
});

test.each([
  { test: "npm run -s tidy && jest" },
  { test: "yarn tidy && jest" },
  { test: "run-s ti*" },
  { test: 'concurrently "npm:tidy" jest' },
  { test: "jest", pretest: "pnpm run a", a: "node --run tidy" },
])("a fixer is found behind %j", (scripts) => {
  expect(gatesFor({ ...scripts, tidy: "eslint --fix ." })).toEqual([]);
});

test("a fit script stands in for an unfit one, and the quick checks come first", () => {
  const scripts = { test: "jest --watch", "test:ci": "jest", lint: "xo --fix", "lint:check": "xo", typecheck: "tsc" };
  expect(gatesFor(scripts)).toEqual(["npm run typecheck", "npm run lint:check", "npm run test:ci"]);
});

test("a script that another gate runs is not run twice, even if they call each other", () => {
  expect(gatesFor({ test: "npm run lint && jest", lint: "xo || npm test", build: "tsc" })).toEqual([
    "npm run build",
    "npm test",
  ]);
});

test("outside services are named by file and variable, never by value", () => {
  const { root, load } = projectWith({
    ...node({ scripts: { test: "STORE=mongodb://db/x jest" } }),
    "docker-compose.test.yml": "",
    ".env": "PORT=1\nexport DATABASE_URL='postgres://u:secret@db/x'\n# REDIS_URL=redis://db",
    ".env.test": "DATABASE_URL=file:./test.db",
  });
  expect(load({ env: { HOME: root, CACHE: "redis://db" } }).outsideServices).toEqual([
    "DATABASE_URL in .env",
    "docker-compose.test.yml",
    "STORE in package.json",
    "CACHE in the environment",
  ]);
});
