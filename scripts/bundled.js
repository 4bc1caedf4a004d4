// `npm ls` cannot see bundled packages, so the build ships their licences and a CycloneDX list that scanners read.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const SBOM = "sbom.cdx.json";

/** `inputs` are the paths of all modules that went into the bundles. */
export function describeBundled(inputs, outdir) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const byPurl = new Map(
    [...folders]
      .sort()
      .map(readPackage)
      .map((each) => [purlOf(each), each]),
  );
  const packages = [...byPurl.values()];
  writeFileSync(join(outdir, "THIRD-PARTY-LICENSES.txt"), packages.map(noticeOf).join(`\n${"-".repeat(80)}\n\n`));
  const sbom = {
    bomFormat: "CycloneDX",
    specVersion: "1.5",
    version: 1,
    metadata: { component: componentOf(readPackage("."), "application") },
    components: packages.map((each) => componentOf(each, "library")),
  };
  writeFileSync(join(outdir, SBOM), `${JSON.stringify(sbom, null, 2)}\n`);
}

function readPackage(folder) {
  return { ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")), folder };
}

function noticeOf({ name, version, license, folder }) {
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
}

function componentOf(manifest, type) {
  const { name, version, license } = manifest;
  const purl = purlOf(manifest);
  return { type, "bom-ref": purl, name, version, purl, ...(license && { licenses: [{ expression: license }] }) };
}

function purlOf({ name, version }) {
  return `pkg:npm/${name.replace("@", "%40")}@${version}`;
}
