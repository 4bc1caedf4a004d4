import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { fleet, line, perLine } from "../fleet/fleet.js";
import { cafe, PAUSE, SERVE } from "../support.js";

test.each([".git/hooks", ".git/other-hooks"])(
  "a hook in %s and an edit in the checkout are reported",
  async (folder) => {
    const repo = cafe({
      build: `${SERVE}; cd "$CHECKOUT"; mkdir -p ${folder}; echo true >${folder}/pre-push; echo x >stray`,
    });
    if (folder !== ".git/hooks") repo.git("config", "core.hooksPath", folder);

    expect((await repo.serve()).json.warnings).toEqual([
      expect.stringContaining(`hooks changed during the run: ${folder}/pre-push`),
      expect.stringContaining("Your checkout changed while an agent was at work: stray."),
    ]);
  },
);

test.each(["files", "commit", "branch"])("delivery as %s during a session raises no alarm", async (deliver) => {
  const repo = fleet({ "gone.txt": "", "hooks/post-merge": "" });
  repo.git("config", "core.hooksPath", "hooks");
  rmSync(repo.path("gone.txt"));
  const isDelivered = '[ -e "$CHECKOUT/a.txt" ] || git -C "$CHECKOUT" branch | grep -q autobuild';
  repo.useAgent({
    build: perLine({
      a: "await b; echo a >a.txt; echo true >hooks/post-merge",
      b: `mark b; until ${isDelivered}; do sleep 0.05; done; echo b >b.txt`,
    }),
  });

  const { json } = await repo.run({ deliver, lines: [line("a"), line("b")] });

  expect(json).toMatchObject({ delivered: true, warnings: [] });
});

test("another run's delivery raises no alarm", async () => {
  const repo = cafe({ build: `if mkdir "$T/first"; then ${PAUSE}; ${SERVE}; else echo cake >cake.txt; fi` });
  const first = repo.serve();
  await repo.marked("building");

  const second = await repo.autobuild("Bake a cake", "--json");
  repo.mark("go");

  for (const { json } of [await first, second]) expect(json).toMatchObject({ delivered: true, warnings: [] });
});
