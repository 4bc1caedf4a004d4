import { expect, test } from "vitest";
import { project } from "./support.js";

test("a slow setup command with no inputs is shown once, with the inputs to add", async () => {
  const repo = project({ "generate.sh": "sleep 10.1\n" }, { setup: ["sh generate.sh"], verify: ["true"] });

  const { warnings } = (await repo.autobuild("Change it", "--json")).json;

  expect(warnings).toEqual([expect.stringContaining('{run: "sh generate.sh", inputs: ["generate.sh","src/**"]}')]);
});
