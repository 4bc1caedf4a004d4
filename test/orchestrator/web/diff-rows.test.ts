import { expect, test } from "vitest";
import { rowsOf } from "../../../orchestrator/clients/web/page/diff-rows.js";
import { tempRepo } from "../../support/temp-repo.js";

function patchOf(before: Record<string, string>, change: (repo) => void) {
  const repo = tempRepo(before);
  change(repo);
  repo.git("add", "-A");
  return repo.git("-c", "core.quotePath=false", "diff", "--cached", "-M");
}

test("every changed file has a heading, whatever its name or kind", () => {
  const patch = patchOf({ "old.txt": "kept\n", "gone.sql": "-- a comment\n-- another\n" }, (repo) => {
    repo.git("mv", "old.txt", "renamed file.txt");
    repo.git("rm", "gone.sql");
    repo.write("my café.txt", "++ plus\n");
    repo.write("picture.bin", "\0\u0001");
  });

  expect(rowsOf(patch, []).rows.flatMap(({ kind, path, text }) => (kind === "hunk" ? [] : `${path}|${text}`))).toEqual([
    "gone.sql|deleted · +0 −2",
    "gone.sql|-- a comment",
    "gone.sql|-- another",
    "my café.txt|new · +1 −0",
    "my café.txt|++ plus",
    "picture.bin|new · no text to show",
    "renamed file.txt|renamed from old.txt · no text to show",
  ]);
});

test("a finding goes to its row, else to its file, and none is lost", () => {
  const patch = patchOf({ "a.js": "one\n" }, (repo) => repo.write("a.js", "one\ntwo\n"));
  const [onRow, onFile, ...elsewhere] = [
    { text: "row", file: "./a.js", line: 2 },
    { text: "file", file: "a.js", line: 90 },
    { text: "other", file: "b.js", line: 2 },
    { text: "general" },
  ];

  const { rows, unplaced } = rowsOf(patch, [onRow, onFile, ...elsewhere]);

  expect(rows.map(({ findings }) => findings)).toEqual([[onFile], [], [], [onRow]]);
  expect(unplaced).toEqual(elsewhere);
});

test("a character that would reorder the code is spelled out", () => {
  const patch = patchOf({ "a.js": "" }, (repo) => repo.write("a.js", "if (admin\u202e) {\r\nend\n"));

  expect(rowsOf(patch, []).rows[2].text).toBe("if (admin‹U+202E›) {");
});
