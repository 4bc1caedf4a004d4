import { expect, test } from "vitest";
import { until } from "../support/workspace.js";
import { fleet, line } from "./fleet/fleet.js";

test("under --watch, `deliver` checks red files again, and exits 3 until they are mended", async () => {
  const repo = fleet();
  repo.useAgent({ build: 'touch a.txt; echo bad >"$CHECKOUT/mine"' });
  repo.begin({ deliver: "files", verify: ["! grep -qs bad mine"], lines: [line("a")] }, "--watch");
  await until(async () => (await repo.status()).delivery?.withUserEdits?.command);
  expect((await repo.autobuild("deliver")).exitCode).toBe(3);
  repo.write("mine", "good\n");

  const { exitCode, json } = await repo.autobuild("deliver", "--json");

  expect([exitCode, json.live, json.delivery.withUserEdits]).toEqual([0, true, "passed"]);
});
