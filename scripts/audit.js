// Asks the registry for advisories on all that users get: the bundled packages, and the installed dependencies.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SBOM } from "./bundled.js";

const [outdir = "dist"] = process.argv.slice(2);
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const installed = Object.entries(readJson("package-lock.json").packages)
  .filter(([path, { dev }]) => path && !dev)
  .map(([path, { version }]) => ({ name: path.split("node_modules/").at(-1), version }));
const shipped = [...readJson(join(outdir, SBOM)).components, ...installed];

// `npm audit` reads only a lockfile. Aliases let one hold two versions of a package side by side.
const aliasOf = ({ name, version }) => `${name}-${version}`;
const root = {
  dependencies: Object.fromEntries(shipped.map((each) => [aliasOf(each), `npm:${each.name}@${each.version}`])),
};
const packages = Object.fromEntries(
  shipped.map(({ name, version }) => [`node_modules/${aliasOf({ name, version })}`, { name, version }]),
);
const folder = mkdtempSync(join(tmpdir(), "autobuild-audit-"));
writeFileSync(join(folder, "package.json"), JSON.stringify(root));
writeFileSync(
  join(folder, "package-lock.json"),
  JSON.stringify({ lockfileVersion: 3, packages: { "": root, ...packages } }),
);
console.log(`Auditing ${shipped.length} packages.`);
process.exitCode = spawnSync("npm", ["audit", "--prefix", folder], { stdio: "inherit" }).status ?? 1;
rmSync(folder, { recursive: true });
