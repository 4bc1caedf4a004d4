// Made the fixtures beside it, with a build of commit 2aa82ad: node test/e2e/format-1/make.mjs PATH/dist/autobuild.js
// Each is a folder, as JSON, after that release has worked in it: its files, the objects of each repository as one pack, and
// the ledger as rows. Paths, and the hashes of paths, are placeholders that `unpack.ts` fills in.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import Database from "libsql";
import { placeholders } from "./placeholders.mjs";

const RELEASE = [
  "--import",
  'data:text/javascript,import os from "os";import m from "module";os.hostname=()=>"laptop";m.syncBuiltinESMExports()',
  resolve(process.argv[2]),
];
const LEFT_OUT =
  /^(home|bob|bin)\/|(^|\/)(objects|hooks|launch|ports)\/|logs\/(?!refs\/stash)|ledger\.db|\/locks\/|COMMIT_EDITMSG|\.md$|\/(description|exclude)$/;
const AGENT = `#!/bin/sh
cat >/dev/null
[ "$AUTOBUILD_ROLE" = review ] && exec echo '{"verdict":"approve","findings":[]}' >"$AUTOBUILD_RESULT"
echo "work on $AUTOBUILD_LINE" >"$AUTOBUILD_LINE.txt"
case $AUTOBUILD_LINE in
red) touch broken;;
asks) echo '{"question":"Tea or coffee?"}' >"$AUTOBUILD_RESULT";;
killed) touch "$HOME/at-work"; exec sleep 60;;
esac`;

await make("one-shot", ({ write, autobuild, git }) => {
  write("project/menu.txt", "stashed\n");
  git("stash", "-q");
  write("project/menu.txt", "stew\n");
  write("project/notes.txt", "PRIVATE NOTES\n");
  autobuild("Write the main file");
});

await make("fleet", async ({ root, write, repository, autobuild, killedAtWork }) => {
  repository("api");
  const lines = [{ id: "merged" }, { id: "bump", repo: "api" }, { id: "red" }, { id: "asks" }];
  const plan = (more) =>
    write(
      "plan.yaml",
      JSON.stringify({
        goal: "Open the cafe",
        attempts: 1,
        repos: { api: { path: join(root, "api") } },
        lines: titled([...lines, ...more]),
      }),
    );
  autobuild("run", plan([]), "-j", "1");
  await killedAtWork("run", plan([{ id: "killed" }]));
});

await make("team", async ({ root, write, autobuild, git, killedAtWork }) => {
  git("clone", "-q", "--bare", ".", "../remote.git");
  git("remote", "add", "origin", join(root, "remote.git"));
  git("fetch", "-q");
  git("clone", "-q", "-c", "user.name=Bob", "../remote.git", "../bob");
  const plan = (ids) =>
    write(
      "plan.yaml",
      JSON.stringify({ goal: "Open the cafe", team: { remote: "origin" }, lines: titled(ids.map((id) => ({ id }))) }),
    );
  autobuild("run", plan(["merged"]));
  await killedAtWork("-C", "../bob", "run", plan(["merged", "killed"]));
  autobuild("run");
});

function titled(lines) {
  return lines.map((line) => ({ title: `Write ${line.id}`, ...line }));
}

async function make(name, story) {
  const root = mkdtempSync(join(tmpdir(), "format-1-"));
  const env = { PATH: `${root}/bin:/usr/bin:/bin`, HOME: join(root, "home"), XDG_STATE_HOME: join(root, "state") };
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: path.startsWith("bin/") ? 0o755 : 0o644 });
    return join(root, path);
  };
  const cwd = join(root, "project");
  const git = (...args) => execFileSync("git", args, { cwd, env });
  const repository = (folder) => {
    write(`${folder}/menu.txt`, "soup\n");
    write(`${folder}/autobuild.yaml`, 'setup: ["true"]\nverify: ["test ! -e broken"]\n');
    for (const args of [
      ["init", "-qb", "main"],
      ["add", "."],
      ["commit", "-qm", "Start"],
    ])
      git("-C", join(root, folder), ...args);
  };
  const autobuild = (...args) => spawnSync(process.execPath, [...RELEASE, ...args], { cwd, env, stdio: "inherit" });
  const killedAtWork = async (...args) => {
    const child = spawn(process.execPath, [...RELEASE, ...args], { cwd, env });
    while (!existsSync(join(env.HOME, "at-work"))) await delay(50);
    child.kill("SIGKILL");
    await once(child, "exit");
  };
  write("bin/agent", AGENT);
  write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
  write("home/.config/autobuild/config.yaml", "runner: script\nrunners: {script: {command: [agent]}}\n");
  repository("project");
  await story({ root, write, git, repository, autobuild, killedAtWork });
  const stored = Object.entries(placeholders(root)).reduce(
    (text, [placeholder, value]) => text.replaceAll(value, placeholder),
    JSON.stringify(capture(root), null, 1),
  );
  writeFileSync(new URL(`${name}.fixture`, import.meta.url), `${stored}\n`);
  rmSync(root, { recursive: true });
}

function capture(root) {
  const paths = readdirSync(root, { recursive: true }).sort();
  const [texts, binaries, packs, ledger] = [{}, {}, {}, {}];
  for (const path of paths.filter((each) => !LEFT_OUT.test(each) && !each.startsWith("state/autobuild/bob-"))) {
    if (!statSync(join(root, path)).isFile()) continue;
    const bytes = readFileSync(join(root, path));
    if (bytes.includes(0)) binaries[path] = bytes.toString("base64");
    else texts[path] = bytes.toString();
  }
  for (const gitDir of ["project/.git", "api/.git", "remote.git"].filter((each) => paths.includes(each))) {
    const git = (args, input) => execFileSync("git", ["-C", join(root, gitDir), ...args], { input });
    const all = git(["cat-file", "--batch-all-objects", "--batch-check=%(objectname)"]);
    packs[gitDir] = git(["pack-objects", "-q", "--stdout"], all).toString("base64");
  }
  const db = new Database(join(root, "project/.git/autobuild/ledger.db"));
  const schema = db.prepare("SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'").all();
  for (const { name } of schema.filter(({ type }) => type === "table"))
    ledger[name] = db.prepare(`SELECT * FROM ${name}`).all().map(Object.values);
  return { texts, binaries, packs, schema: schema.map(({ sql }) => sql), ledger };
}
