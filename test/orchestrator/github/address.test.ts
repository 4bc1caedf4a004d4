import { expect, onTestFinished, test } from "vitest";
import { locate } from "../../../orchestrator/base/git/locate.js";
import { Repository } from "../../../orchestrator/base/git/repository.js";
import { addressOf } from "../../../orchestrator/features/hosts/github/address.js";
import { tempRepo } from "../../support/temp-repo.js";

test.each([
  "https://github.localhost/acme/my.app",
  "https://user:password@GitHub.localhost/acme/my.app.git/",
  "git@github.localhost:acme/my.app.git",
  "ssh://git@github.localhost:2222/acme/my.app.git",
  "short:acme/my.app",
])("the repository is read from %s", async (url) => {
  const checkout = tempRepo();
  checkout.git("config", "url.https://github.localhost/.insteadOf", "short:");
  checkout.git("remote", "add", "origin", url);
  const repo = new Repository(await locate(checkout.root));
  onTestFinished(() => repo.close());

  expect(await addressOf(repo, "origin")).toEqual({ host: "github.localhost", owner: "acme", name: "my.app" });
});
