import { expect, test } from "vitest";
import { setupParts } from "../../../orchestrator/detection/installers.js";

const read = (command: string) =>
  setupParts(command).map(({ run, folder, installer }) => `${installer?.family ?? "unknown"} in ${folder}: ${run}`);

test.each([
  ["npm ci --ignore-scripts --omit dev", "node"],
  ["HUSKY=0 npm --prefix web ci", "node"],
  ["yarn", "node"],
  ["yarn --frozen-lockfile", "node"],
  ["bun install --no-save", "node"],
  ["uv sync --locked --group dev", "python"],
  [".venv/bin/pip install -e '.[test]'", "python"],
  ["go mod download", "download"],
  ["yarn build", "unknown"],
  ["yarn --silent build", "unknown"],
  ["npm --silent run install", "unknown"],
  ["npm install ./vendor/dep", "unknown"],
  ["npm ci || npm install", "unknown"],
  ["npm ci && make || true", "unknown"],
  ["npm ci $(cat flags)", "unknown"],
])("%s is taken for an installer of the kind: %s", (command, family) => {
  expect(read(command)).toEqual([`${family} in .: ${command}`]);
});

test("installers are parted from what follows them, each in its folder", () => {
  expect(read("cargo fetch\ncd web && npm ci && npm run build 2>&1")).toEqual([
    "download in .: cargo fetch",
    "node in web: npm ci",
    "unknown in web: npm run build 2>&1",
  ]);
});

test.each([
  "(cd web && npm ci) && make",
  "# The front end\n(cd web && npm ci >/dev/null 2>&1)\nmake",
  "(\n  cd web\n  npm ci # from the lockfile\n)\nmake",
])("the installer in %j is found", (command) => {
  expect(read(command)).toEqual(["node in web: npm ci", "unknown in .: make"]);
});

test("a subshell that does more than install is not parted", () => {
  expect(read("(cd web && npm ci && make)")).toEqual(["unknown in .: (cd web && npm ci && make)"]);
});
