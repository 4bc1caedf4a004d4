import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync, watch } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { build } from "esbuild";
import { afterEach, expect, test } from "vitest";
import { recoverFiles } from "../../../../orchestrator/features/delivery/files/deliver-files.js";
import { tempFolder } from "../../../support/temp-repo.js";
import { closeAll } from "../../git/support.js";
import { disk, story } from "./support.js";

afterEach(closeAll);

const DELIVER = `
  import { deliverFiles } from "./orchestrator/features/delivery/files/deliver-files.js";
  import { locate } from "./orchestrator/base/git/locate.js";
  import { Repository } from "./orchestrator/base/git/repository.js";
  await deliverFiles(new Repository(await locate(".")), JSON.parse(process.argv[2]));
  setInterval(() => {}, 1000);
`;

const many = (text: string) =>
  Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`d${Math.floor(n / 200)}/${n}`, `${text} ${n}`]));

test.each(["d0", "d4", "d8"])("a delivery that gets kill -9 while it writes to %s is finished", async (folder) => {
  const outfile = join(tempFolder(), "deliver.mjs");
  const stdin = { contents: DELIVER, resolveDir: process.cwd() };
  await build({ stdin, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  symlinkSync(resolve("node_modules"), join(dirname(outfile), "node_modules"));
  const { user, repo, base, target, journal } = story(many("old"), many("new"));
  const expected = Object.entries(disk(user.root)).map(([path, file]) => [path, file.replace("old", "new")]);

  const watcher = watch(user.path(folder), () => child.kill("SIGKILL"));
  const request = JSON.stringify({ base, target, journal });
  const child = spawn(process.execPath, [outfile, request], { cwd: user.root, stdio: "inherit" });
  expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
  watcher.close();

  expect(await recoverFiles(repo, journal)).toBe(target);
  expect(disk(user.root)).toEqual(Object.fromEntries(expected));
});
