import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, inject, test } from "vitest";
import { findProgram } from "../../runners/process/find-program.js";
import { cafe } from "./support.js";

const IS_ROOT = process.getuid() === 0;
const NOBODY = "65534";
const outerProgram = (name) => findProgram(name, { PATH: [inject("outerPath"), "/usr/bin"].join(delimiter) });

/** Permission bits do not bind root, so under root the command runs as another user. */
function asOrdinaryUser(repo) {
  const folders = [dirname(repo.root), dirname(repo.bin)];
  if (IS_ROOT) execFileSync(outerProgram("chown"), ["-Rh", `${NOBODY}:${NOBODY}`, ...folders]);
  const through = IS_ROOT ? [outerProgram("setpriv"), "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"] : [];
  for (let above = dirname(folders[0]); IS_ROOT && above.includes("autobuild-test-"); above = dirname(above))
    execFileSync("chmod", ["a+x", above]);
  return (...args) => repo.start(args, { through }).done;
}

test("permission bits that a session or a gate takes away are back for the next one", async () => {
  const spoil = "chmod a-w menu.txt docs; chmod 0 src/deep/b.txt src/deep src";
  const write = "touch docs/new src/deep/new && rm docs/new src/deep/new && : >>menu.txt && : >>src/deep/b.txt";
  const repo = cafe({
    files: { "docs/a.txt": "a\n", "src/deep/b.txt": "b\n" },
    build: `${write} && echo more >>docs/a.txt && echo more >>src/deep/log.txt; ${spoil}`,
    verify: [`${write} && ${spoil}`],
    attempts: 1,
  });
  const autobuild = asOrdinaryUser(repo);

  for (const goal of ["The first change", "The second change"]) {
    const { exitCode, stdout, stderr } = await autobuild(goal);
    expect(exitCode, stdout + stderr).toBe(0);
  }

  expect([repo.read("docs/a.txt"), repo.read("src/deep/log.txt")]).toEqual(["a\nmore\nmore\n", "more\nmore\n"]);
});

test.runIf(IS_ROOT).each(["out", "docs/made", "node_modules/dep"])(
  "a worktree with root's files in %s is set aside, runs go on, and clean says how to remove them",
  async (folder) => {
    const repo = cafe({
      files: { ".gitignore": "out/\nnode_modules/\n", "docs/a.txt": "a\n" },
      setup: ["mkdir node_modules; touch node_modules/a.js"],
      build: "echo more >>menu.txt",
      verify: [`pwd >"$T/gate"; test ! -e ${folder}`],
    });
    const autobuild = asOrdinaryUser(repo);
    const leaveRootsFiles = () => {
      mkdirSync(join(repo.noted("gate")[0], folder));
      writeFileSync(join(repo.noted("gate")[0], folder, "report.xml"), "");
    };
    await autobuild("The first change");
    leaveRootsFiles();

    expect((await autobuild("The second change")).exitCode).toBe(0);

    leaveRootsFiles();
    const { kept } = (await autobuild("clean", "--yes", "--json")).json;
    const asides = /sudo rm -rf (.+)/.exec(kept.find(({ name }) => name === "gate-1").why)[1].split(" ");
    expect(asides.map(existsSync)).toEqual([true, true]);
    expect((await autobuild("The third change")).exitCode).toBe(0);
    execFileSync("rm", ["-rf", ...asides]);
    expect((await autobuild("clean", "--yes", "--json")).json.kept.filter(({ kind }) => kind === "slot")).toEqual([]);
  },
);
