import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { cafe, SERVE } from "./support.js";

const PRIVATE = "my private notes\n";

/** Whether the user's private text is anywhere in the repository's objects. */
function isStored(repo) {
  const oid = execFileSync("git", ["hash-object", "--stdin"], { input: PRIVATE, encoding: "utf8" }).trim();
  return repo.git("cat-file", "--batch-all-objects", "--batch-check").includes(oid);
}

function withPrivateFiles(build) {
  const repo = cafe({ files: { ".gitignore": "notes.txt\nlib/\n" }, build });
  repo.write("notes.txt", PRIVATE);
  repo.write("lib/private.txt", PRIVATE);
  return repo;
}

test("files that lose their ignore rule stay out of follow-ups and of later runs, until git add takes them", async () => {
  const repo = withPrivateFiles("echo dist/ >.gitignore; mkdir lib; echo api >lib/api.js");
  expect((await repo.serve()).exitCode).toBe(0);
  repo.useAgent({ build: `echo $(ls notes.txt lib/*) >>"$T/seen"; echo more >>menu.txt` });

  expect((await repo.autobuild("tell", "And more")).exitCode).toBe(0);
  repo.write("lib/mine.js", "mine\n");
  const later = await repo.autobuild("Still more");

  expect([later.exitCode, isStored(repo)]).toEqual([0, false]);
  expect(later.stdout).toContain("notes.txt");
  repo.git("add", "notes.txt");
  await repo.autobuild("The last");
  expect(repo.noted("seen")).toEqual(["lib/api.js", "lib/api.js lib/mine.js", "lib/api.js lib/mine.js notes.txt"]);
});

test("the run right after one that dropped a folder's rule builds on the files that were delivered there", async () => {
  const repo = withPrivateFiles(": >.gitignore; mkdir lib; echo api >lib/api.js");
  await repo.serve();
  repo.useAgent({ build: `ls lib >"$T/seen"; ${SERVE}` });

  expect((await repo.autobuild("Go on")).exitCode).toBe(0);
  expect([repo.noted("seen"), isStored(repo)]).toEqual([["api.js"], false]);
});

test.each([
  ["drops the rule", ": >.gitignore"],
  ["adds it by force", "git add -f notes.txt"],
  ["leaves it ignored", "true"],
])("an ignored file of the user's is not stored when a session copies it in and %s", async (_, act) => {
  const repo = withPrivateFiles(`cp "$CHECKOUT/notes.txt" .; ${act}; ${SERVE}`);

  expect([(await repo.serve()).exitCode, isStored(repo)]).toEqual([0, false]);
});
