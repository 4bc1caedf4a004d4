import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

/** From the top down. Those on one level do not import each other. */
const LEVELS = {
  orchestrator: [["clients"], ["app"], ["features"], ["engine"], ["work", "views"], ["base"]],
  runners: [["agents", "session"], ["guard", "trouble"], ["process"]],
  briefs: [["formats", "roles"], ["plans"], ["settings"], ["reading"], ["common"]],
};
const foldersOf = (root) => LEVELS[root].flat().map((name) => `${root}/${name}`);

const byValue = (path) => `export { thing } from "${path}";`;
const byType = (path) => `import type { Thing } from "${path}";\nexport type Other = Thing;`;
const lazily = (path) => `export const load = () => import("${path}");`;

/** A project with our lint's settings, in which the first file of each pair imports the second. */
function project(pairs, write = byValue) {
  const root = mkdtempSync(join(tmpdir(), "layers-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const name of ["biome.json", ".gitignore", "scripts"]) cpSync(name, join(root, name), { recursive: true });
  for (const name of ["briefs", "machines", "runners", "orchestrator"]) mkdirSync(join(root, name));
  for (const [from, to] of pairs) {
    const path = relative(dirname(from), `${to}.js`).replace(/^(?!\.)/, "./");
    mkdirSync(join(root, dirname(from)), { recursive: true });
    writeFileSync(join(root, `${from}.ts`), write(to.startsWith("node:") ? to : path));
  }
  return root;
}

/** Those pairs of a folder and a module for which Biome refuses the import. */
function refused(pairs, write = byValue) {
  const files = pairs.map(([folder, to], at) => [`${folder}/case-${at}`, to]);
  const flags = [
    "--only=style/noRestrictedImports",
    "--reporter=github",
    "--max-diagnostics=none",
    "--vcs-enabled=false",
  ];
  const { stdout } = spawnSync(resolve("node_modules/.bin/biome"), ["lint", ...flags], { cwd: project(files, write) });
  return pairs.filter((_, at) => stdout.includes(`/case-${at}.ts`));
}

function rings(pairs, write = byValue) {
  const { status, stderr } = spawnSync(process.execPath, [resolve("scripts/check-layers.js")], {
    cwd: project(pairs, write),
  });
  return {
    status,
    folders:
      String(stderr)
        .match(/^\S+(?= is part of a ring)/gm)
        ?.sort() ?? [],
  };
}

const between = Object.entries(LEVELS).flatMap(([root, levels]) => {
  const layers = levels.flatMap((names, depth) => names.map((name) => ({ folder: `${root}/${name}`, depth })));
  return layers.flatMap((from) =>
    layers
      .filter((to) => to !== from)
      .map((to) => ({ pair: [from.folder, `${to.folder}/file`], isDown: to.depth > from.depth })),
  );
});

test.each([
  ["a value", byValue],
  ["a type", byType],
  ["a lazy import", lazily],
])("%s may come from no layer above or beside", (_, write) => {
  const breaches = between.filter(({ isDown }) => !isDown).map(({ pair }) => pair);

  expect(refused(breaches, write)).toEqual(breaches);
});

test("every layer may import from those below, but clients reach runs only through the library", () => {
  const down = between.filter(({ isDown }) => isDown).map(({ pair }) => pair);
  const ofClients = ["index", "app/internal", "base/ledger/file"].map((to) => [
    "orchestrator/clients/cli",
    `orchestrator/${to}`,
  ]);

  expect(refused([...down, ...ofClients])).toEqual([
    ...["app", "features", "engine", "work"].map((to) => ["orchestrator/clients", `orchestrator/${to}/file`]),
    ["orchestrator/clients/cli", "orchestrator/base/ledger/file"],
  ]);
});

test("the order of the top folders and of their entry points holds in every layer, at any depth", () => {
  const each = (folders, modules) => folders.flatMap((folder) => modules.map((to) => [`${folder}/deep`, to]));
  const breaches = [
    ...each(foldersOf("orchestrator").slice(1), ["orchestrator/index"]),
    ...each(["machines"], ["orchestrator/file", "runners/file", "node:fs"]),
    ...each(["runners", ...foldersOf("runners")], ["orchestrator/file", "machines/file"]),
    ...each(foldersOf("runners"), ["runners/registry"]),
    ...each(["briefs", ...foldersOf("briefs")], ["orchestrator/file", "machines/file", "runners/file"]),
    ...each(foldersOf("briefs"), ["briefs/read-plan"]),
  ];

  expect(refused(breaches)).toEqual(breaches);
});

test.each([
  ["values", byValue],
  ["types", byType],
  ["lazy imports", lazily],
])("a ring of %s between the folders of one layer is found", (_, write) => {
  const ring = [
    ["runners/agents/a/one", "runners/agents/b/deep/two"],
    ["runners/agents/b/three", "runners/agents/c/four"],
    ["runners/agents/c/five", "runners/agents/a/six"],
  ];

  expect(rings(ring, write)).toEqual({ status: 1, folders: ["a", "b", "c"].map((name) => `runners/agents/${name}/`) });
  expect(rings(ring.slice(1), write)).toEqual({ status: 0, folders: [] });
});

test("a ring through a file beside the folder is found, and one of files alone is allowed", () => {
  const pairs = [
    ["orchestrator/index", "orchestrator/clients/one"],
    ["orchestrator/clients/two", "orchestrator/index"],
    ["machines/three", "machines/four"],
    ["machines/four", "machines/three"],
  ];

  expect(rings(pairs)).toEqual({ status: 1, folders: ["orchestrator/clients/"] });
});
