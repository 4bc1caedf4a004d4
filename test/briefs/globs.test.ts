import fc from "fast-check";
import { expect, test } from "vitest";
import { matcher, overlap } from "../../briefs/common/globs.js";

const FOLDERS = ["a", "b", "ab", "[ab]", "(a)"];
const NAMES = [...FOLDERS, "a.ts", "b.md", ".a"];
const WILD = ["*", "**", "?", "????", "a*", "*b", "*.ts", "**.ts", "*.{ts,md}", "{a,b}", "{a,b/a}", "@(a|b)", "[!a]"];
const inFolders = (names: string[]) => FOLDERS.flatMap((folder) => names.map((name) => `${folder}/${name}`));
const PATHS = [...NAMES, ...inFolders(NAMES), ...inFolders(inFolders(NAMES))];

const globs = fc
  .array(fc.constantFrom(...NAMES, ...WILD), { minLength: 1, maxLength: 3 })
  .map((segments) => segments.join("/"));

test("overlap never misses a path that both globs match", () => {
  const property = fc.property(globs, globs, (a, b) => {
    if (!overlap(a, b)) expect(PATHS.filter(matcher([a])).filter(matcher([b]))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 5_000 });
});

test("parentheses and brackets in a folder's name stand for themselves", () => {
  const paths = ["app/(shop)/[id]/page.tsx", "app/shop/[id]/page.tsx"];
  expect(paths.filter(matcher(["app/(shop)/[id]/*.tsx"]))).toEqual([paths[0]]);
});

test.each([
  ["etc/conf.d", "etc/conf.d/site.conf", true],
  ["./src/", "src/new/file.ts", true],
  ["src/a.ts", "**/*.md", false],
  ["src/*.ts", "src/*.css", false],
  ["src/api/**", "src/app/**", false],
])("%s and %s overlap: %s", (a, b, expected) => {
  expect([overlap(a, b), overlap(b, a)]).toEqual([expected, expected]);
});
