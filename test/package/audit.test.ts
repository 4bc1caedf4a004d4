import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import { expect, inject, onTestFinished, test } from "vitest";

const dist = dirname(inject("bin"));
const { version } = JSON.parse(readFileSync("node_modules/xstate/package.json", "utf8"));

/** Runs the audit against a stand-in registry that has these advisories, and tells what it was asked about. */
async function audit(advisories) {
  const asked = {};
  const registry = createServer(async (request, response) => {
    const isAudit = request.url.endsWith("/advisories/bulk");
    if (isAudit) Object.assign(asked, JSON.parse(gunzipSync(await buffer(request))));
    const versions = { [version]: { name: "xstate", version } };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(isAudit ? advisories : { name: "xstate", versions }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => registry.close());
  await once(registry, "listening");
  const env = { npm_config_registry: `http://127.0.0.1:${registry.address().port}/` };
  return { ...(await execa("node", ["scripts/audit.js", dist], { env, reject: false })), asked };
}

test("the list of bundled packages has what ships, and no tool that only builds or tests it", () => {
  const { components } = JSON.parse(readFileSync(join(dist, "sbom.cdx.json"), "utf8"));
  const names = components.map(({ name }) => name);

  expect(components).toContainEqual(expect.objectContaining({ purl: `pkg:npm/xstate@${version}` }));
  expect(names).toEqual(expect.arrayContaining(["preact", "@agentclientprotocol/sdk", "unbash"]));
  expect(names).not.toContain("vitest");
});

test("the audit covers bundled and installed packages, and fails on an advisory", async () => {
  const advisory = { id: 1, title: "A planted fault", severity: "high", vulnerable_versions: version, url: "" };

  const [clean, faulty] = [await audit({}), await audit({ xstate: [advisory] })];

  expect([clean.exitCode, clean.asked]).toMatchObject([0, { xstate: [version], libsql: [expect.any(String)] }]);
  expect([faulty.exitCode, faulty.stdout]).toEqual([1, expect.stringContaining("A planted fault")]);
});
