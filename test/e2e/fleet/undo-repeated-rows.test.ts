import { expect, test } from "vitest";
import { fleet, line, perLine } from "./fleet.js";

const entry = (name: string, version: number) => `name ${name}\nversion ${version}\n\n\n`;
const bump = (name: string) => `sed -i '/name ${name}/{n;s/1/2/}' lock`;

test("a bump is undone alone, though another line moved another package between the same versions", async () => {
  const repo = fleet({ lock: entry("x", 1) + entry("y", 1) });
  repo.useAgent({ build: perLine({ x: bump("x"), y: bump("y"), z: `printf '${entry("z", 1)}' >>lock` }) });
  const lines = [line("x"), line("y", { after: ["x"] }), line("z", { after: ["y"] })];
  await repo.run({ regenerate: { lock: "true" }, lines });

  expect((await repo.autobuild("undo", "y")).exitCode).toBe(0);

  expect(repo.git("show", `${repo.branch()}:lock`)).toBe((entry("x", 2) + entry("y", 1) + entry("z", 1)).trim());
});
