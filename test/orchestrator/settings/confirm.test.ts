import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { confirmDetected } from "../../../orchestrator/base/settings/confirm.js";
import { tempFolder } from "../../support/temp-repo.js";
import { projectWith } from "./project-with.js";

const NODE = { "package.json": { scripts: { test: "jest" }, dependencies: { jest: "*" } }, "package-lock.json": "" };
const plain = projectWith(NODE).load();
const withServices = projectWith({ ...NODE, "compose.yaml": "" }).load();
const YAML = "verify:\n  - npm test\nsetup:\n  - npm ci";
const clone = () => ({ stateFolder: join(tempFolder(), "state"), yes: false });

test("a terminal is asked once, and again when there is a new command", async () => {
  const request = { ...clone(), ask: vi.fn(async () => true) };
  await confirmDetected({ ...request, loaded: withServices });
  await confirmDetected({ ...request, loaded: withServices });
  expect(request.ask.mock.calls).toEqual([[{ verify: ["npm test"], setup: ["npm ci"] }, ["compose.yaml"]]]);

  await confirmDetected({ ...request, loaded: projectWith({ ...NODE, "go.mod": "" }).load() });
  expect(request.ask).toHaveBeenCalledTimes(2);
});

test("commands that the user wrote need no confirming", async () => {
  const ask = vi.fn();
  await confirmDetected({ ...clone(), ask, loaded: projectWith(NODE).load({ flags: { verify: "x", setup: [] } }) });
  expect(ask).not.toHaveBeenCalled();
});

test("declining starts nothing and leaves nothing behind", async () => {
  const request = { ...clone(), loaded: plain, ask: async () => false };
  await expect(confirmDetected(request)).rejects.toMatchObject({
    message: "You declined the detected commands, so nothing was started.",
    fix: `Put the right ones in autobuild.yaml ([] means none). These were detected:\n\n${YAML}`,
  });
  expect(existsSync(request.stateFolder)).toBe(false);
});

test("without a terminal they are used, which is no confirmation", async () => {
  const request = { ...clone(), loaded: plain };
  await confirmDetected(request);
  expect(existsSync(request.stateFolder)).toBe(false);
});

test("without a terminal, outside services need --yes, once", async () => {
  const request = { ...clone(), loaded: withServices };
  await expect(confirmDetected(request)).rejects.toMatchObject({
    message: "The detected commands are not confirmed, and they could reach outside services: compose.yaml.",
    fix: `If they are safe to run, pass --yes, or put this in autobuild.yaml:\n\n${YAML}`,
  });
  await confirmDetected({ ...request, yes: true });
  await expect(confirmDetected(request)).resolves.toBeUndefined();
});
