import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { merge } from "../../../orchestrator/base/git/merge.js";
import { tempRepo } from "../../support/temp-repo.js";
import { closeAll, commitAside, type Edits, executable, filesOf, open } from "./support.js";

afterEach(closeAll);

const DRIVERS = {
  keepsOurs: "true",
  keepsTheirs: "cp %B %A",
  keepsBase: "cp %O %A",
  empties: ": >%A",
  sorts: "sort -u %A %B -o %A",
  favoursOurs: "git merge-file --ours %A %O %B",
  favoursTheirs: "git merge-file --theirs %A %O %B",
  missing: "scripts/no-such-driver %O %A %B",
  refuses: "false",
};

function project(drivers: Record<string, string> = DRIVERS) {
  const user = tempRepo(null);
  for (const [name, command] of Object.entries(drivers)) user.git("config", `merge.${name}.driver`, command);
  const repo = open(user);
  const merged = async (start: Edits, ours: Edits, theirs: Edits) => {
    const base = commitAside(user, undefined, start);
    const sides = { base, ours: commitAside(user, base, ours), theirs: commitAside(user, base, theirs) };
    const { tree, conflicts } = await merge(repo, { ...sides, drivers: base });
    return { conflicts, files: await filesOf(repo, tree) };
  };
  return { user, merged };
}

const ROWS = Array.from({ length: 12 }, (_, at) => `row ${at}`);
const text = (rows: string[]) => rows.map((row) => `${row}\n`).join("");

test("whatever the driver does, a clean merge has every row that a side added, and none that a side removed", async () => {
  const { merged } = project();
  const edits = fc.array(fc.tuple(fc.constantFrom("add", "remove", "change"), fc.nat(ROWS.length - 1)), {
    minLength: 1,
    maxLength: 2,
  });
  const edited = (list, who: string) =>
    ROWS.flatMap((row, at) => {
      const kind = list.find(([, place]) => place === at)?.[0];
      return { add: [row, `${who} ${at}`], remove: [], change: [`${who} ${at}`] }[kind] ?? [row];
    });
  const drivers = fc.constantFrom(...Object.keys(DRIVERS), "union", "binary", "text");
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(drivers, edits, edits, fc.nat(3), async (driver, ourEdits, theirEdits, renamer) => {
      const sides = [edited(ourEdits, "we"), edited(theirEdits, "they")];
      const [ours, theirs] = sides.map((rows, at) => (renamer === at ? { a: null, b: text(rows) } : { a: text(rows) }));
      const { conflicts, files } = await merged(
        { ".gitattributes": `? merge=${driver}\n`, a: text(ROWS) },
        ours,
        theirs,
      );
      const result = (files.a ?? files.b).split("\n");
      outcomes.add(conflicts.length > 0);
      // A conflict shows both sides too, or the repair could not keep them.
      for (const rows of sides)
        expect(result).toEqual(expect.arrayContaining(rows.filter((row) => !ROWS.includes(row))));
      if (conflicts.length > 0) return;
      expect(result.filter((row) => ROWS.includes(row)).sort()).toEqual(
        ROWS.filter((row) => sides.every((rows) => rows.includes(row))).sort(),
      );
    }),
    { seed: 11, numRuns: 60 },
  );
  expect(outcomes).toEqual(new Set([true, false]));
});

test.each(["keepsOurs", "keepsTheirs", "missing"])("changes that are far apart merge under %s", async (driver) => {
  const { conflicts, files } = await project().merged(
    { ".gitattributes": `a merge=${driver}\n`, a: executable(text(ROWS)) },
    { a: executable(text(["same", ...ROWS])) },
    { a: executable(text([...ROWS, "same"])) },
  );
  expect(conflicts).toEqual([]);
  expect(files.a).toBe(text(["same", ...ROWS, "same"]));
});

test("a driver that keeps one side of a binary file makes a conflict", async () => {
  const start = { ".gitattributes": "a merge=keepsOurs\n", a: "1\0" };
  expect((await project().merged(start, { a: "2\0" }, { a: "3\0" })).conflicts).toEqual(["a"]);
});

test("a driver in the repository runs with its helpers, in a version that neither side wrote", async () => {
  const { merged } = project({ own: "scripts/merge %A %B" });
  const start = {
    ".gitattributes": "list merge=own\n",
    list: "a\n",
    "scripts/merge": executable('#!/bin/sh\n. "$(git rev-parse --show-toplevel)/lib/sort.sh"\n'),
    "lib/sort.sh": 'sort -u "$1" "$2" -o "$1"\n',
  };
  const rewritten = { "lib/sort.sh": 'sort -ru "$1" "$2" -o "$1"\n' };

  const { conflicts, files } = await merged(start, { list: "a\ny\n", ...rewritten }, { list: "a\nx\n", ...rewritten });

  expect([conflicts, files.list]).toEqual([[], "a\nx\ny\n"]);
});

test("a driver that is installed in an ignored folder runs", async () => {
  const { user, merged } = project({ own: "sh tools/merge %A %B" });
  user.write(".gitignore", "tools\n");
  user.write("tools/merge", 'sort -u "$1" "$2" -o "$1"\n');

  const { files } = await merged({ ".gitattributes": "l merge=own\n", l: "a\n" }, { l: "a\ny\n" }, { l: "a\nx\n" });

  expect(files.l).toBe("a\nx\ny\n");
});
