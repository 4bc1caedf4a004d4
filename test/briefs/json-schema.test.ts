import { expect, test } from "vitest";
import * as z from "zod";
import { PlanFile } from "../../briefs/plans/plan-schema.js";
import { SettingsFile } from "../../briefs/settings/settings-schema.js";

// `npx vitest run --project quick json-schema --update` writes them again.
test.each([
  ["autobuild", "autobuild settings", SettingsFile],
  ["plan", "autobuild plan", PlanFile],
])("schema/%s.schema.json is current", async (name, title, schema) => {
  const json = { title, ...z.toJSONSchema(schema, { io: "input", target: "draft-7" }) };
  await expect(`${JSON.stringify(json, null, 2)}\n`).toMatchFileSnapshot(`../../schema/${name}.schema.json`);
});
