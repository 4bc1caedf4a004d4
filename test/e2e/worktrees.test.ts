import { lstatSync } from "node:fs";
import { expect, test } from "vitest";
import { pinsOf } from "../orchestrator/git/pins-on-disk.js";
import { cafe, GOAL, MENU, SERVE, SERVED } from "./support.js";

test.each([
  ["commits on a detached head", "git commit -qam Mine"],
  ["leaves a rebase half done", "git commit -qam Mine; git rebase -q --exec false HEAD~1; true"],
  ["deletes .git", "rm .git"],
  ["replaces .git with a repository", "rm .git; git init -q; git add -A; git commit -qm Mine"],
  ["hides the edit from its index", "git update-index --assume-unchanged menu.txt"],
  ["leaves its index locked", 'touch "$(git rev-parse --git-path index.lock)"'],
])("the work of an agent that %s is delivered, and the slot is clean for the reviewer", async (_, act) => {
  const review = `git status >"$T/status" && [ -z "$(git status --porcelain)" ] && ! grep -q rebas "$T/status" && approve`;
  const repo = cafe({ build: `${SERVE}; ${act}`, review, rigor: "standard" });
  const before = repo.gitState();

  expect((await repo.serve()).exitCode).toBe(0);
  expect(repo.read("menu.txt")).toBe(SERVED);
  expect(repo.gitState()).toEqual(before);
});

test("scaffolds with a repository of their own, and odd names, arrive as plain files", async () => {
  const repo = cafe({
    build: `git init -q app; echo a >app/a.txt; git init -q web; echo b >web/b.txt
(cd web; git add -A; git commit -qm Start); mkdir docs; echo cv >'docs/résumé "v2".md'`,
  });

  expect((await repo.serve()).json.lines[0].files).toEqual(["app/a.txt", 'docs/résumé "v2".md', "web/b.txt"]);
  expect([repo.read('docs/résumé "v2".md'), repo.exists("web/.git")]).toEqual(["cv\n", false]);
});

test("a link that stands in for node_modules never lands, and nothing is emptied through it", async () => {
  const repo = cafe({
    files: { ".gitignore": "node_modules/\n" },
    setup: ["mkdir node_modules; touch node_modules/dep.js"],
    build: `${SERVE}; rm -r node_modules; ln -s "$CHECKOUT/node_modules" node_modules`,
  });
  repo.write("node_modules/dep.js", "mine\n");

  expect((await repo.serve()).json.lines[0].files).toEqual(["menu.txt"]);
  repo.useAgent({ build: "echo cake >>menu.txt" });
  expect((await repo.autobuild("Serve cake")).exitCode).toBe(0);
  expect(lstatSync(repo.path("node_modules")).isDirectory()).toBe(true);
  expect(repo.read("node_modules/dep.js")).toBe("mine\n");
});

test("a stash entry that an agent pops, and config that it sets, are reported with the way back", async () => {
  const repo = cafe({ build: 'cd "$CHECKOUT"; git stash pop -q; git config user.email agent@example.invalid' });
  repo.git("config", "user.email", "me@example.invalid");
  repo.write("menu.txt", "stashed\n");
  repo.git("stash");
  const stash = repo.git("rev-parse", "stash");

  const warnings = (await repo.serve()).json.warnings.join("\n");

  expect(warnings).toContain(`git stash store ${stash}`);
  expect(warnings).toContain('user.email was "me@example.invalid"');
  expect(Object.values(pinsOf(repo))).toContain(stash);
});

test("a gate that makes the repository bare is reported, naming the key", async () => {
  const repo = cafe({ verify: ['git -C "$CHECKOUT" config core.bare true'] });

  expect((await repo.serve()).stderr).toContain('core.bare was "false"');
});

test("edits made in the user's checkout by absolute path are named, and neither landed nor reverted", async () => {
  const repo = cafe({ build: 'echo stray >"$CHECKOUT/menu.txt"', attempts: 1 });

  const run = await repo.serve();

  expect(run.exitCode).toBe(1);
  expect(run.json.lines[0].reason).toMatch(/your own checkout.*menu\.txt/);
  expect(repo.read("menu.txt")).toBe("stray\n");
});

test("hooks, a signer and a held config.lock stop nothing, and a husky-like setup changes no config", async () => {
  const repo = cafe({ setup: ["git config core.hooksPath .husky/_"], verify: ["true"] });
  for (const hook of ["pre-commit", "post-checkout", "reference-transaction", "post-index-change"])
    repo.write(`.git/hooks/${hook}`, `#!/bin/sh\necho ${hook} >>"$T/hooks"; exit 1\n`, 0o755);
  repo.git("config", "commit.gpgSign", "true");
  repo.git("config", "gpg.program", "false");
  repo.write(".git/config.lock", "");
  const before = repo.gitState();

  expect((await repo.serve()).exitCode).toBe(0);
  expect(repo.noted("hooks")).toEqual([]);
  expect(repo.gitState()).toEqual(before);
});

test("gates are not led back to the checkout, and get no key unless passEnv names it", async () => {
  const repo = cafe({ verify: ['env >"$T/gate"'], build: `${SERVE}; env >"$T/agent"`, passEnv: ["GITLAB_TOKEN"] });
  const env = {
    VIRTUAL_ENV: repo.path(".venv"),
    PYTHONPATH: repo.path("src"),
    GIT_DIR: repo.path(".git"),
    GH_TOKEN: "forge",
    GITLAB_TOKEN: "passed",
    OPENAI_API_KEY: "key",
  };

  expect((await repo.start([GOAL], { env }).done).exitCode).toBe(0);

  const seenBy = (who) => Object.keys(env).filter((name) => repo.noted(who).some((row) => row.startsWith(`${name}=`)));
  expect(seenBy("gate")).toEqual(["GITLAB_TOKEN"]);
  expect(seenBy("agent")).toEqual(["GITLAB_TOKEN", "OPENAI_API_KEY"]);
});

test("setup runs once per slot, again when one of its inputs changes, and is never in the diff", async () => {
  const repo = cafe({
    files: { "package.json": "{}\n" },
    setup: [{ run: 'echo ran >>"$T/setups"; touch generated.txt; echo noise >>menu.txt', inputs: ["package.json"] }],
    build: "test -e generated.txt && echo more >>more.txt",
  });

  await repo.serve();
  await repo.serve();
  expect(repo.noted("setups")).toHaveLength(1);
  repo.write("package.json", '{"name":"cafe"}\n');

  expect((await repo.serve()).json.lines[0].files).toEqual(["more.txt"]);
  expect(repo.noted("setups")).toHaveLength(2);
  expect([repo.read("menu.txt"), repo.exists("generated.txt")]).toEqual([MENU, false]);
});

test("failed setup starts no session and uses no attempt; the next try runs it again", async () => {
  const repo = cafe({ setup: ['mkdir half || exit; test -e "$T/online" || { echo no network; exit 1; }'] });

  const run = await repo.autobuild(GOAL);

  expect(run.exitCode).toBe(3);
  expect(run.stdout).toContain("│ no network");
  expect(repo.sessions()).toEqual([]);
  repo.mark("online");
  expect((await repo.serve()).json.lines).toMatchObject([{ state: "merged", attempts: 1, files: ["menu.txt"] }]);
});

test("a line that breaks setup is sent back to mend it", async () => {
  const repo = cafe({
    files: { "package.json": "{}\n" },
    setup: ["! grep broken package.json"],
    verify: ["true"],
    build: `if grep -q broken package.json; then echo '{ }' >package.json; else echo broken >package.json; fi`,
  });

  expect((await repo.serve()).json.lines).toMatchObject([{ state: "merged", attempts: 2 }]);
  expect(repo.brief()).toContain("setup failed");
});

test("a gate slot loses ignored files between uses, except what keep names", async () => {
  const repo = cafe({
    files: { ".gitignore": "cache/\nout/\n" },
    keep: ["cache/"],
    verify: ['echo $(ls) >>"$T/seen"; mkdir -p cache out; touch cache/a out/a'],
  });

  await repo.serve();

  expect(repo.noted("seen")).toEqual(["menu.txt", "cache menu.txt"]);
});

test.each(["package-lock.json", "generated.txt"])(
  "%s, once made by setup, is work like any other when it is committed",
  async (name) => {
    const repo = cafe({ setup: [`cat ${name} >>"$T/found" || echo generated >${name}`], build: "echo a >>menu.txt" });
    await repo.serve();
    repo.commit({ [name]: "committed\n" });
    repo.useAgent({ build: `echo edited >>${name}` });

    expect((await repo.serve()).exitCode).toBe(0);
    expect([repo.read(name), repo.noted("found")]).toEqual(["committed\nedited\n", ["committed"]]);
  },
);

test("an edit to a tracked file is work, even in a folder that was kept as a cache", async () => {
  const repo = cafe({
    files: { ".gitignore": "out/\n" },
    keep: ["out/"],
    build: "mkdir -p out; date >out/a; echo a >>menu.txt",
  });
  await repo.serve();
  repo.write("out/page.html", "old\n");
  repo.git("add", "-f", "out/page.html");
  repo.useAgent({ build: "echo new >out/page.html" });

  expect((await repo.serve("--attempts", "1")).exitCode).toBe(0);
  expect(repo.read("out/page.html")).toBe("new\n");
});

test("an agent that deletes its whole worktree deletes nothing of the user's", async () => {
  const repo = cafe({ build: `if [ $ATTEMPT = 1 ]; then rm -rf "$PWD"; else ${SERVE}; fi`, files: { "a.txt": "a\n" } });

  expect((await repo.serve()).json.lines).toMatchObject([{ state: "merged", attempts: 2, files: ["menu.txt"] }]);
});
