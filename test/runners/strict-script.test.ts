import { expect, test } from "vitest";
import { runShell } from "../../runners/shell.js";
import { tempFolder } from "../support/temp-repo.js";

const run = (command: string) =>
  runShell({
    command,
    cwd: tempFolder(),
    env: { PATH: process.env.PATH },
    folder: tempFolder(),
    timeoutMs: 60_000,
    signal: new AbortController().signal,
  });

test.each([
  "false",
  "false && true",
  "false && true # with a comment",
  "false; true",
  "! true",
  "false | cat",
  "true | false | cat",
  "true && false | cat",
  "for each in 1 2; do false && true; true; done",
  "check() { false && true; true; }; check",
  "(false; true)",
  "{ false; true; } | cat",
  "for each in 1 2; do [ $each = 2 ]; done | cat",
  "echo a | while read each; do false && true; true; done",
  "true && { false; true; }",
  "true && for each in 1 2; do [ $each = 2 ]; done",
  "(false; true) && true",
  "check() { false; true; }; check | cat",
  "! true && true",
  "false & true & wait",
  "false &\nwait",
  "cat <<END | grep -q b && true\na\nEND",
  "grep -q b <<END | cat\na\nEND",
  "true && grep -q b <<END\na\nEND",
])("in a command of several rows, %j ends it with a failure", async (row) => {
  expect(await run(`${row}\necho reached`)).toMatchObject({ ending: "failed", exitCode: 1, output: "" });
});

test.each([
  "false || true",
  "false | cat || true",
  "yes | head -n 0",
  "! false",
  "if false | cat; then true; else exit 1; fi",
  "if false && true; then exit 1; fi",
  "for each in 1 2; do [ $each = 2 ] && break; done",
  "count=$(grep x /dev/null | wc -l)",
  "set +e; false && true; status=$?; set -e; test $status = 1",
  "cat <<END | grep -q 'é && b' && true\né && b\nEND",
  "echo a |\n  grep -q a &&\n  true",
  "case a in a) true && true ;; esac",
  "echo a | while read each; do true && true; done",
  "false & true",
  "true & true & wait",
  "sleep 60 & kill $!; { wait; } 2>/dev/null",
  "while true; do echo y; done | head -n 0",
  "{ false; true; } | cat || true",
  "set +e; false && echo no; { false; true; } | cat; set -e",
  "check() { false && echo no; }; if check; then exit 1; fi",
  "false || true && true",
])("in a command of several rows, %j is no failure", async (row) => {
  expect(await run(`${row}\necho reached`)).toMatchObject({ ending: "passed", output: "reached\n" });
});

test("a command of one row means what it means in a shell", async () => {
  expect((await run("false; false | \\\n cat\n")).ending).toBe("passed");
});
