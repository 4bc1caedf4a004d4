import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { json, project } from "./support.js";

const NOTE = "echo more >>notes.txt";
const note = (name: string) => `echo "$PWD" >>"$T/${name}"`;
const inGates = (rows: string[]) => rows.filter((row) => row.includes("/gate-"));

/** A project with one dependency, which notes each time that it is installed. */
function withDependency({ scripts = {}, postinstall = "true", files = {}, ...settings }) {
  const repo = project(
    {
      ".gitignore": "node_modules/\ndist/\n",
      "package.json": json({ name: "app", scripts, dependencies: { dep: "file:dep-1.0.0.tar" } }),
      "src/a.txt": "good\n",
      ...files,
    },
    { setup: ["npm ci"], verify: ["true"], ...settings },
  );
  const source = join(repo.shared, "package");
  mkdirSync(source);
  const manifest = { name: "dep", version: "1.0.0", scripts: { postinstall: `${note("installs")}; ${postinstall}` } };
  writeFileSync(join(source, "package.json"), json(manifest));
  writeFileSync(join(source, "client.txt"), "stub\n");
  repo.sh('tar -cf dep-1.0.0.tar -C "$T" package; npm install --package-lock-only --ignore-scripts');
  repo.commit();
  return { ...repo, installs: () => inGates(repo.noted("installs")).length };
}

test("a plain npm ci project sets each slot up once, and loses what a gate left in node_modules", async () => {
  const repo = withDependency({ verify: ["mkdir node_modules/.cache"] });

  expect(await repo.change("echo better >src/a.txt")).toBe(0);
  expect(await repo.change("rm src/a.txt")).toBe(0);

  expect(
    repo
      .noted("installs")
      .map((row) => /\w+-\d+(?=\/project)/.exec(row)[0])
      .sort(),
  ).toEqual(["agent-1", "gate-1"]);
});

test.each([
  ["a lifecycle script", { scripts: { prepare: "mkdir dist && cp src/* dist/" } }],
  ["a command after the installer", { setup: ["npm ci --ignore-scripts=false && mkdir dist && cp src/* dist/"] }],
])("%s builds each tree anew, with no second install", async (_, options) => {
  const repo = withDependency({ ...options, verify: ["grep good dist/a.txt"] });

  expect(await repo.change("git mv src/a.txt src/b.txt")).toBe(1);
  expect(await repo.change("echo still good >src/a.txt")).toBe(0);
  expect(repo.installs()).toBe(1);
});

test("a script that overwrites a dependency's file finds it as it was installed, and soon needs no install for that", async () => {
  const repo = withDependency({
    scripts: { postinstall: "cat src/a.txt >>node_modules/dep/client.txt" },
    verify: ['test "$(cat node_modules/dep/client.txt)" = "$(echo stub; cat src/a.txt)"'],
  });
  repo.useAgent({ build: "echo $LINE >src/a.txt" });
  const lines = ["a", "b", "c"].map((id, at, all) => ({ id, title: id, after: all.slice(0, at) }));

  expect((await repo.autobuild("run", repo.plan({ lines }))).exitCode).toBe(0);
  expect(repo.installs()).toBe(2);
});

test("a dependency whose install script reads the project is installed for each tree", async () => {
  const repo = withDependency({
    postinstall: 'cp "$INIT_CWD/src/a.txt" client.txt',
    verify: ["grep good node_modules/dep/client.txt"],
  });

  expect(await repo.change("echo bad >src/a.txt")).toBe(1);
  expect(await repo.change("echo still good >src/a.txt")).toBe(0);
});

test("an example that depends on the project costs no second install", async () => {
  const repo = withDependency({ files: { "examples/a/package.json": json({ dependencies: { app: "file:../.." } }) } });

  expect(await repo.change(NOTE)).toBe(0);
  expect(await repo.change(NOTE)).toBe(0);
  expect(repo.installs()).toBe(1);
});

test("an install made under another NODE_ENV is not reused", async () => {
  const repo = withDependency({});

  repo.env.NODE_ENV = "production";
  await repo.change(NOTE);
  delete repo.env.NODE_ENV;
  await repo.change(NOTE);

  expect(repo.installs()).toBe(2);
});

test("a failing pipe on the row after an installer fails setup", async () => {
  const repo = withDependency({ setup: ["npm ci\nfalse | cat"] });

  expect(await repo.change(NOTE)).toBe(3);
});

test("scripts that the installer is told to skip stay skipped", async () => {
  const repo = withDependency({ scripts: { prepare: "exit 1" }, files: { ".npmrc": "ignore-scripts=true\n" } });

  expect(await repo.change(NOTE)).toBe(0);
});

test.each(["npm install --no-package-lock", "pnpm install --no-lockfile"])(
  "%s links a workspace's program that its own script builds",
  async (install) => {
    const repo = project(
      {
        ".gitignore": "node_modules/\ndist/\n",
        "package.json": json({
          workspaces: ["tool"],
          dependencies: { tool: install.startsWith("npm") ? "*" : "workspace:*" },
        }),
        "pnpm-workspace.yaml": "packages: [tool]\n",
        "tool/package.json": json({
          name: "tool",
          version: "1.0.0",
          bin: "dist/tool.sh",
          scripts: { prepare: "mkdir dist && cp tool.sh dist/" },
        }),
        "tool/tool.sh": "#!/bin/sh\n",
      },
      { setup: [install], verify: ["node_modules/.bin/tool"] },
    );

    expect(await repo.change("echo true >>tool/tool.sh")).toBe(0);
  },
);

test("a package.json with only a lifecycle script is set up", async () => {
  const scripts = { prepare: "cp a.txt built.txt", test: "grep good built.txt" };
  const files = { ".gitignore": "built.txt\n", "package.json": json({ scripts }), "a.txt": "good\n" };
  const repo = project(files, { setup: undefined, verify: undefined });

  expect(await repo.change("echo still good >a.txt")).toBe(0);
});

test("a command with inputs runs again only when they change, or what an earlier command made does", async () => {
  const repo = project(
    { ".gitignore": "*.out\n", "a.txt": "a\n", "b.txt": "b\n" },
    {
      setup: ["cat a.txt >>a.out", { run: `${note("runs")}; cat a.out b.txt >>b.out`, inputs: ["b.txt"] }],
      verify: ["cat a.txt b.txt | diff - b.out"],
    },
  );
  const runsAfter = async (change: string) => [await repo.change(change), inGates(repo.noted("runs")).length];

  expect(await runsAfter(NOTE)).toEqual([0, 1]);
  expect(await runsAfter("echo new >b.txt")).toEqual([0, 2]);
  expect(await runsAfter("echo new >a.txt")).toEqual([0, 3]);
});

test("setup runs again when a copied file that it reads has changed", async () => {
  const repo = project(
    { ".gitignore": ".env\n*.out\n" },
    { copy: [".env"], setup: [{ run: "cp .env env.out", inputs: [".env"] }], verify: ["diff .env env.out"] },
  );
  repo.write(".env", "A=1\n");
  await repo.change(NOTE);
  repo.write(".env", "A=2\n");

  expect(await repo.change(NOTE)).toBe(0);
});

test("gates see a committed build as setup has made it again, and it stays out of the change", async () => {
  const repo = project(
    { "source.txt": "good\n", "built.txt": "good\n" },
    { setup: [{ run: "cp source.txt built.txt", inputs: ["source.txt"] }], verify: ["grep good built.txt"] },
  );

  expect(await repo.change("echo bad >source.txt")).toBe(1);
  expect(await repo.change("echo still good >source.txt")).toBe(0);
  expect(repo.read("built.txt")).toBe("good\n");
});

test("what keep names survives inside what setup installed, also when that is made again", async () => {
  const repo = project(
    { ".gitignore": "deps/\n" },
    {
      setup: ["mkdir -p deps; touch deps/a"],
      keep: ["deps/cache/"],
      verify: ['echo $(ls deps) >>"$T/seen"; mkdir -p deps/cache deps/other'],
    },
  );

  expect(await repo.change(NOTE)).toBe(0);
  expect(repo.noted("seen")).toEqual(["a", "a cache"]);
});

test("without keep, no cache that could repeat an old verdict survives", async () => {
  const caches = "target .turbo .next .mypy_cache .eslintcache";
  const repo = project(
    { ".gitignore": caches.replaceAll(" ", "\n") },
    { verify: [`mkdir ${caches}; s=$?; touch target/a; exit $s`] },
  );

  expect(await repo.change(NOTE)).toBe(0);
});

test("links in a copied node_modules lead to the worktree's own packages", async () => {
  const repo = project(
    { ".gitignore": "node_modules/\n", "core/index.js": "module.exports = 2\n" },
    { copy: ["node_modules/"], verify: [`node -e 'process.exit(require("near") + require("far") - 4)'`] },
  );
  repo.sh('mkdir node_modules; ln -s ../core node_modules/near; ln -s "$PWD/core" node_modules/far');

  expect(await repo.change("echo 'module.exports = 3' >core/index.js")).toBe(1);
  expect(await repo.change("echo 'module.exports = 1 + 1' >core/index.js")).toBe(0);
});

test("setup that links to the user's own sources fails, and names the link", async () => {
  const repo = project({ ".gitignore": "linked\n", "core/a.txt": "a\n" }, { setup: ['ln -s "$CHECKOUT/core" linked'] });

  const run = await repo.autobuild("Change it");

  expect(run.exitCode).toBe(3);
  expect(run.stdout).toContain("linked leads to");
});

test("a gate whose program is linked to the user's checkout is refused", async () => {
  const repo = project({ "check.sh": "#!/bin/sh\n" }, { verify: ["check"] });
  repo.sh(`chmod +x check.sh; ln -s "$PWD/check.sh" ${repo.bin}/check`);

  const run = await repo.autobuild("Change it");

  expect([run.exitCode, repo.sessions()]).toEqual([2, []]);
  expect(run.stderr).toContain(`${repo.path("check.sh")} in your own checkout`);
});

test("gates get no NODE_PATH that npm link has led back to the checkout", async () => {
  const repo = project({ "index.js": "" }, { verify: ['test -z "$NODE_PATH"'] });
  repo.sh('mkdir "$T/global"; ln -s "$PWD" "$T/global/app"');
  repo.env.NODE_PATH = join(repo.shared, "global");

  expect(await repo.change(NOTE)).toBe(0);
});

test("a copied build is never taken for a build of the tree", async () => {
  const repo = project(
    { ".gitignore": "out/\n", "a.txt": "good\n", Makefile: "out/a.txt: a.txt\n\tmkdir -p out; cp a.txt out/\n" },
    { copy: ["out/"], verify: ["make && grep good out/a.txt"] },
  );
  repo.sh("make");

  expect(await repo.change("echo bad >a.txt")).toBe(1);
  expect(await repo.change("echo still good >a.txt")).toBe(0);
});

test("what setup made in a folder outlives the folder's last tracked file", async () => {
  const repo = project(
    { ".gitignore": "*.out\n", "lib/a.txt": "a\n" },
    { setup: [{ run: "mkdir -p lib; touch lib/a.out", inputs: [] }], verify: ["test -e lib/a.out"] },
  );

  expect(await repo.change("rm lib/a.txt")).toBe(0);
});
