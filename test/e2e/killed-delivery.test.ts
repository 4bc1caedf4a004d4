import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempRepo } from "../support/temp-repo.js";
import { fleet, line, perLine } from "./fleet/fleet.js";

const NAMES = ["1.new", "2.new", "3.new"];
const BUILD = `for name in ${NAMES.join(" ")}; do echo new >$name; done`;

/** Runs a plan, which is killed as it is about to put its second file into `checkout`. */
async function killedInDelivery(repo: ReturnType<typeof fleet>, checkout: string, plan: object) {
  const killer = join(repo.shared, "killer.cjs");
  writeFileSync(
    killer,
    `const fs = require("node:fs");
const { renameSync } = fs;
fs.renameSync = (from, to) =>
  to === ${JSON.stringify(join(checkout, NAMES[1]))} ? process.kill(process.pid, "SIGKILL") : renameSync(from, to);
require("node:module").syncBuiltinESMExports();`,
  );
  await repo.start(["run", repo.plan(plan)], { env: { NODE_OPTIONS: `--require ${killer}` } }).done;
  expect(NAMES.filter((name) => existsSync(join(checkout, name)))).toEqual([NAMES[0]]);
}

async function halfDelivered() {
  const repo = fleet();
  repo.useAgent({ build: BUILD });
  await killedInDelivery(repo, repo.root, { deliver: "files", lines: [line("a")] });
  return repo;
}

test("no new run starts from half a delivery", async () => {
  const repo = await halfDelivered();

  const refused = await repo.autobuild("Add more");
  await repo.autobuild("deliver");

  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining("first: autobuild deliver")]);
  expect(repo.git("ls-files", "--others").split("\n")).toEqual(NAMES);
});

test("half a delivery that the user has cleared away is delivered whole", async () => {
  const repo = await halfDelivered();
  repo.git("clean", "-fq");

  expect((await repo.autobuild("deliver")).exitCode).toBe(0);

  expect(repo.git("ls-files", "--others").split("\n")).toEqual(NAMES);
});

test("half a delivery of files does not stand in the way of a commit", async () => {
  const repo = await halfDelivered();

  expect((await repo.autobuild("deliver", "commit")).exitCode).toBe(0);

  expect(repo.filesOn("HEAD")).toEqual([...NAMES, "README.md"]);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("half a delivery is finished in its own repository, and in no other", async () => {
  const repo = fleet();
  const api = join(dirname(repo.root), "api");
  renameSync(tempRepo().root, api);
  repo.useAgent({ build: perLine({ a: 'echo ours >a.txt; echo mine >"$CHECKOUT/a.txt"', b: BUILD }) });
  const lines = [line("a"), line("b", { repo: "api", after: ["a"] })];
  await killedInDelivery(repo, api, { deliver: "files", repos: { api: { path: api, deliver: "files" } }, lines });
  repo.git("clean", "-fq");

  expect((await repo.autobuild("deliver")).exitCode).toBe(0);

  expect(repo.git("ls-files", "--others")).toBe("a.txt");
  expect(readdirSync(api).sort()).toEqual([".git", ...NAMES, "README.md"]);
});
