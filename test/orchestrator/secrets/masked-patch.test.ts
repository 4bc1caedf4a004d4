import { expect, onTestFinished, test } from "vitest";
import { locate } from "../../../orchestrator/base/git/locate.js";
import { Repository } from "../../../orchestrator/base/git/repository.js";
import { maskedPatch } from "../../../orchestrator/base/secrets/masked-patch.js";
import { githubToken } from "../../support/sample-secrets.js";
import { tempRepo } from "../../support/temp-repo.js";

test("a binary that holds a secret is left out, and the other files keep their repository's prefix", async () => {
  const user = tempRepo();
  const baseline = user.git("rev-parse", "HEAD");
  const commit = user.commit({ "cache.bin": `\0${githubToken()}\0`, "menu.txt": "tea\n" });
  const repo = new Repository(await locate(user.root));
  onTestFinished(() => repo.close());

  const patch = String(
    await maskedPatch(repo, { copy: [] }, { baseline, commit }, ["--binary", "--dst-prefix=b/lib/"]),
  );

  expect(patch).not.toContain("GIT binary patch");
  expect(patch).toContain("+++ b/lib/menu.txt");
});
