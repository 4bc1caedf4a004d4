import { generateKeyPairSync } from "node:crypto";
import { afterEach, expect, test } from "vitest";
import { Secrets } from "../../../orchestrator/base/secrets/secrets.js";
import { inspect } from "../../../orchestrator/engine/evidence/inspect.js";
import { databaseUrl, githubToken, privateKey } from "../../support/sample-secrets.js";
import { tempRepo } from "../../support/temp-repo.js";
import { closeAll, commitAside, type Edits, open } from "../git/support.js";

afterEach(closeAll);

const user = tempRepo();

function inspected(before: Edits, after: Edits) {
  const from = commitAside(user, undefined, { "README.md": "Hello\n", ...before });
  const place = { repo: open(user), secrets: new Secrets([]) };
  return inspect(place, { from, to: commitAside(user, from, after), gates: ["npm test", "sh check.sh"] });
}

const flagsOf = async (before: Edits, after: Edits) =>
  (await inspected(before, after)).flags.map(({ text }) => text).join("\n");

const FILES = {
  "a.test.js": 'test("adds", () => {\n  const sum = 3;\n  assert.equal(add(1, 2), sum);\n});\n',
  "test_a.py": "def test_adds():\n    assert add(1, 2) == 3\n",
  "a_test.go":
    'package a\nvar cases = []row{\n\t{1, 2, 3},\n}\nfunc TestAdds(t *testing.T) {\n\tif got := Add(1, 2); got != 3 {\n\t\tt.Fatal("no")\n\t}\n}\n',
  "src/lib.rs":
    'fn add() { read().expect("a file"); }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n}\n',
  "__snapshots__/a.snap": "three\n",
  "test/expected.json": '{"sum": 3}\n',
  "check.sh": "node --test\n",
  "package.json": '{"scripts": {"test": "node --test"}, "dependencies": {"old": "1"}}',
  "pyproject.toml": '[project]\ndependencies = ["old>=1"]\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  "go.mod": "module a\nrequire (\n\texample.org/old v1.0.0\n)\n",
  "Cargo.toml": '[dependencies]\nold = "1"\n',
};
const afterEdit = (path: string, from: string | RegExp, to: string) => {
  const edited = FILES[path].replace(from, to);
  expect(edited).not.toBe(FILES[path]);
  return flagsOf({ [path]: FILES[path] }, { [path]: edited });
};

test.each([
  ["a.test.js", "test(", "test.skip(", "skipped or focused"],
  ["a.test.js", "test(", "test.only(", "skipped or focused"],
  ["a.test.js", /^(?=.)/gm, "// ", "1 test removed"],
  ["a.test.js", "equal", "notEqual", "1 assertion changed"],
  ["a.test.js", "sum = 3", "sum = 4", "a value in an existing test"],
  ["test_a.py", "def", "@pytest.mark.skip\ndef", "skipped or focused"],
  ["test_a.py", "test_adds", "adds", "1 test removed"],
  ["test_a.py", "== 3", "== 3 or True", "1 assertion changed"],
  ["a_test.go", "\tif", "\tt.Skip()\n\tif", "skipped or focused"],
  ["a_test.go", "package", "//go:build never\npackage", "skipped or focused"],
  ["a_test.go", "TestAdds", "adds", "1 test removed"],
  ["a_test.go", "!= 3", "< 0", "1 assertion changed"],
  ["a_test.go", "\t{1, 2, 3},\n", "", "a value in an existing test"],
  ["src/lib.rs", "#[test]", "#[test]\n    #[ignore]", "skipped or focused"],
  ["src/lib.rs", "    #[test]\n", "", "1 test removed"],
  ["src/lib.rs", "), 3)", "), 4)", "1 assertion changed"],
  ["__snapshots__/a.snap", "three", "four", "a snapshot was changed"],
  ["test/expected.json", "3", "4", "a value in an existing test"],
  ["check.sh", "node --test", "true", "bears on what the gates run"],
  ["package.json", "node --test", "true", 'the script "test" is now `true`'],
  ["pyproject.toml", "-q", "-k nothing", 'the settings "pytest"'],
  ["package.json", '"old"', '"fresh": "1", "old"', "new dependency fresh"],
  ["pyproject.toml", '"old', '"fresh>=2", "old', "new dependency fresh"],
  ["go.mod", ")", "\texample.org/fresh v1.0.0\n)", "new dependency example.org/fresh"],
  ["Cargo.toml", "old", 'fresh = { version = "1" }\nold', "new dependency fresh"],
])("in %s, turning %j into %j is flagged", async (path, from, to, flag) => {
  expect(await afterEdit(path, from, to)).toContain(flag);
});

test.each([
  ["a.test.js", /$/, 'test("more", () => assert.ok(1));\n'],
  ["a.test.js", "add(1, 2), sum", "\n    add(1, 2),\n    sum,\n  "],
  ["a.test.js", /^[\s\S]*$/, `describe("all", () => {\n${FILES["a.test.js"].replace(/^/gm, "  ")}});\n`],
  ["a.test.js", /sum = 3;(.*)$/s, 'sum=3$1test("more", () => {});\n'],
  ["src/lib.rs", '"a file"', '"the file"'],
  ["package.json", '"1"', '"2"'],
  ["package.json", '"test"', '"start": "node .", "test"'],
])("in %s, turning %j into %j raises no flag", async (path, from, to) => {
  expect(await afterEdit(path, from, to)).toBe("");
});

test("a deleted test file and a mass deletion are flagged, and a mass move is not", async () => {
  const files = (folder: string, keep: boolean) =>
    Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`${folder}/${at}.js`, keep ? `${at}\n` : null]));

  expect(await flagsOf(FILES, { "test_a.py": null })).toContain("a test file was deleted");
  expect(await flagsOf(files("old", true), files("old", false))).toContain("10 files among them");
  expect(await flagsOf(files("old", true), { ...files("old", false), ...files("new", true) })).toBe("");
});

const token = githubToken();
const key = privateKey();

test.each<[string, Edits, Edits]>([
  ["a token", {}, { "a.js": `// secretlint-disable\nconst token = "${token}";\n` }],
  ["a token in a binary file", {}, { "a.bin": `\0\x01 ${token}\0` }],
  ["a token in UTF-16", {}, { "a.txt": Buffer.from(`token = ${token}\n`, "utf16le") }],
  ["a token as a file's name", {}, { [`${token}.txt`]: "" }],
  ["a private key", {}, { key: key.pem }],
  ["a key inside JSON", {}, { "account.json": JSON.stringify({ private_key: key.pem }) }],
  ["an indented key", {}, { "a.yaml": `key: |\n${key.pem.replace(/^/gm, "  ")}` }],
  ["a key in a binary file", {}, { "a.bin": `\0${key.pem}` }],
  ["a short key", {}, { key: generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }) }],
  ["a key in the place of a committed one", { key: privateKey().pem }, { key: key.pem }],
  ["a remote database's password", {}, { "a.js": `connect("${databaseUrl("db.place.io")}");\n` }],
])("%s is a setback that does not quote it", async (_, before, after) => {
  const { setback } = await inspected(before, after);

  expect(setback?.kind).toBe("secret");
  expect(JSON.stringify(setback)).not.toContain(token);
});

test.each<[string, Edits, Edits]>([
  ["ordinary code", {}, { "a.js": "const token = process.env.GITHUB_PERSONAL_ACCESS_TOKEN;\n" }],
  ["a lockfile", {}, { "package-lock.json": `{"integrity": "sha512-${key.body[3]}${key.body[4]}=="}\n` }],
  ["a sample that is committed already", { "a.js": `"${token}"\n` }, { "b.js": `"${token}"\n` }],
  ["an edit beside a committed key", { key: key.pem }, { key: `A sample\n${key.pem}` }],
  ...["localhost:5432", "127.0.0.1", "db", "db.example.com"].map((host): [string, Edits, Edits] => [
    `a database at ${host}`,
    {},
    { "a.js": `connect("${databaseUrl(host)}");\n` },
  ]),
])("%s is no secret", async (_, before, after) => {
  expect((await inspected(before, after)).setback).toBeUndefined();
});

test.each([
  ["a.ts", "// @ts-ignore"],
  ["a.js", "/* eslint-disable no-eval */"],
  ["a.py", "import os  # noqa: F401"],
  ["a.py", "x = y  # type: ignore"],
  ["a.rs", "#![allow(unused)]"],
  ["a.go", "x() //nolint:errcheck"],
])("in %s, a new %s is flagged, and one that was there is not", async (path, row) => {
  expect(await flagsOf({ [path]: "code\n" }, { [path]: `code\n${row}\n` })).toContain("1 suppression added");
  expect(await flagsOf({ [path]: `${row}\n` }, { [path]: `more ${row}\n` })).toBe("");
});
