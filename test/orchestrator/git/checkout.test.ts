import { readdirSync, readFileSync, rmSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { afterEach, expect, test } from "vitest";
import { currentBranch, snapshotCheckout, unfinishedOperation } from "../../../orchestrator/base/git/checkout.js";
import { type TempRepo, tempRepo } from "../../support/temp-repo.js";
import { closeAll, commitAside, filesOf, nestedRepo, open } from "./support.js";

afterEach(closeAll);

/** Also checks that the index, and whatever sits beside it, is left byte for byte. */
async function snapshot(user: TempRepo, delivered?: string) {
  const state = () => [
    readdirSync(user.path(".git")),
    user.exists(".git/index") && readFileSync(user.path(".git/index")),
  ];
  const before = state();
  const repo = open(user);
  const { tree, leftOut } = await snapshotCheckout(repo, delivered);
  expect(state()).toEqual(before);
  return { files: await filesOf(repo, tree), leftOut };
}

test("a snapshot holds staged, unstaged and untracked files as they are on disk, and no ignored one", async () => {
  const user = tempRepo({ ".gitignore": "*.log\n", both: "1", gone: "1", uncached: "1" });
  user.write("both", "2");
  user.write("staged", "2");
  user.write("staged then deleted", "2");
  user.git("add", ".");
  user.git("rm", "-q", "--cached", "uncached");
  for (const name of ["both", "new/file", "x.log"]) user.write(name, "3");
  for (const name of ["gone", "staged then deleted"]) rmSync(user.path(name));
  const { files } = await snapshot(user);
  expect(files).toEqual({ ".gitignore": "*.log\n", both: "3", staged: "2", uncached: "1", "new/file": "3" });
});

test("an edit of the same size, in the second that the index was written, is seen", async () => {
  const user = tempRepo(null);
  user.git("config", "core.trustCtime", "false");
  const setClock = (name: string) => utimesSync(user.path(name), 1e9, 1e9);
  user.write("a", "old");
  setClock("a");
  user.git("add", "a");
  user.write("a", "new");
  setClock("a");
  setClock(".git/index");
  expect((await snapshot(user)).files).toEqual({ a: "new" });
});

test("a repository with no commit has a snapshot", async () => {
  const user = tempRepo(null);
  expect((await snapshot(user)).files).toEqual({});
  user.write("a", "1");
  expect((await snapshot(user)).files).toEqual({ a: "1" });
});

test("core.safecrlf does not stop it", async () => {
  const user = tempRepo({ ".gitattributes": "* text\n" });
  user.git("config", "core.safecrlf", "true");
  user.write("mixed", "a\r\nb\n");
  expect((await snapshot(user)).files.mixed).toBe("a\nb\n");
});

test.each(["--no-sparse-index", "--sparse-index"])("a sparse checkout (%s) gives the whole tree", async (flag) => {
  const user = tempRepo({ "in/a": "1", "out/b": "1" });
  user.git("sparse-checkout", "set", "--cone", flag, "in");
  user.write("out/new", "2");
  expect((await snapshot(user)).files).toEqual({ "in/a": "1", "out/b": "1", "out/new": "2" });
});

test("a file added with --intent-to-add has its contents", async () => {
  const user = tempRepo({});
  user.write("soon", "text");
  user.write("empty", "");
  user.git("add", "-N", ".");
  expect((await snapshot(user)).files).toEqual({ soon: "text", empty: "" });
});

test("a huge untracked file is left out, unhashed", async () => {
  const user = tempRepo({ a: "1" });
  user.write("dump", "");
  truncateSync(user.path("dump"), 5 * 2 ** 30);
  const blobs = () => user.git("cat-file", "--batch-all-objects", "--batch-check").match(/ blob /g).length;
  expect(await snapshot(user)).toEqual({
    files: { a: "1" },
    leftOut: [{ path: "dump", why: "it is larger than 100 MB" }],
  });
  expect(blobs()).toBe(1);
});

test("a nested repository is left out, with or without a commit", async () => {
  const user = tempRepo({ a: "1" });
  for (const folder of ["bare", "full"]) nestedRepo(user, folder);
  user.git("-C", "full", "commit", "-q", "--allow-empty", "-m", "Inner");
  const { files, leftOut } = await snapshot(user);
  expect(files).toEqual({ a: "1" });
  expect(leftOut.map(({ path }) => path)).toEqual(["bare", "full"]);
});

test("a split index is read, and gains no shared file", async () => {
  const user = tempRepo({ a: "1", b: "1" });
  user.git("config", "core.splitIndex", "true");
  user.git("update-index", "--split-index");
  user.write("a", "22");
  expect((await snapshot(user)).files).toEqual({ a: "22", b: "1" });
});

test("a file where a folder was, the reverse, and a symlink where a folder was", async () => {
  const user = tempRepo({ "d/a": "1", f: "1", "l/a": "1" });
  for (const name of ["d", "f", "l"]) rmSync(user.path(name), { recursive: true });
  user.write("d", "2");
  user.write("f/a", "2");
  symlinkSync("f", user.path("l"));
  expect((await snapshot(user)).files).toEqual({ d: "2", "f/a": "2", l: "f" });
});

test.skipIf(process.platform === "darwin")("a name that is not UTF-8 is left out, and named", async () => {
  const user = tempRepo({});
  writeFileSync(Buffer.from(user.path("caf\xe9"), "latin1"), "1");
  expect(await snapshot(user)).toEqual({ files: {}, leftOut: [{ path: "caf\uFFFD", why: "its name is not UTF-8" }] });
});

test("an ignored file counts once it has been delivered, and its neighbours do not", async () => {
  const user = tempRepo({ ".gitignore": "dist/\n" });
  const delivered = commitAside(user, "HEAD", { "dist/app": "1", "dist/gone": "1" });
  user.write("dist/app", "2");
  user.write("dist/other", "2");
  expect((await snapshot(user, delivered)).files).toEqual({ ".gitignore": "dist/\n", "dist/app": "2" });
});

test("the branch and an unfinished merge are told", async () => {
  const user = tempRepo({ a: "1\n" });
  const other = commitAside(user, "HEAD", { a: "2\n" });
  user.commit({ a: "3\n" });
  const repo = open(user);
  expect([await currentBranch(repo), await unfinishedOperation(repo)]).toEqual(["refs/heads/main", undefined]);
  user.git("checkout", "-q", "--detach");
  expect(() => user.git("merge", other)).toThrow();
  expect([await currentBranch(repo), await unfinishedOperation(repo)]).toEqual([undefined, "has unmerged files (a)"]);
  user.git("add", "a");
  expect(await unfinishedOperation(repo)).toBe("is in the middle of a merge");
});
