// Writes the library's types as one file, with only the declarations that orchestrator/index.ts leads to.
// Members tagged @internal are left out, and with them the types that they name.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";

const [outdir = "dist"] = process.argv.slice(2);
const emitted = mkdtempSync(join(tmpdir(), "autobuild-types-"));
process.on("exit", () => rmSync(emitted, { recursive: true, force: true }));
const flags = "--noEmit false --noCheck --declaration --emitDeclarationOnly --stripInternal --rootDir . --outDir";
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags.split(" "), emitted], { stdio: "inherit" });

const entry = join(emitted, "orchestrator/index.d.ts");
const compilerOptions = { module: "nodenext", types: ["node"], skipLibCheck: true };
const config = ExtractorConfig.prepare({
  packageJsonFullPath: resolve("package.json"),
  configObject: {
    projectFolder: resolve("."),
    mainEntryPointFilePath: entry,
    compiler: { overrideTsconfig: { files: [entry], compilerOptions } },
    dtsRollup: { enabled: true, untrimmedFilePath: resolve(outdir, "index.d.ts") },
    newlineKind: "lf",
  },
});
// It would say on stdout which compiler it uses, where `npm pack --silent` must print only the tarball's name.
const messageCallback = (message) => {
  message.handled = message.logLevel === "info";
};
if (!Extractor.invoke(config, { messageCallback }).succeeded) process.exitCode = 1;
