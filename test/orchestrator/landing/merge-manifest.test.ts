import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeManifest } from "../../../orchestrator/engine/landing/merge-manifest.js";

const NAMES = ["a", "b", "constructor", "@scope/c"];
const manifest = (fields: object) => `${JSON.stringify({ name: "app", ...fields }, null, 2)}\n`;

test("each dependency gets the version of the side that changed it, or the merge is refused", () => {
  const version = fc.constantFrom(undefined, "1", "2");
  const rows = fc.tuple(...NAMES.map(() => fc.tuple(version, version, version)));
  const table = (versions: string[]) => ({ dependencies: Object.fromEntries(NAMES.map((n, at) => [n, versions[at]])) });
  const property = fc.property(rows, (versions) => {
    const [base, ours, theirs] = [0, 1, 2].map((side) => manifest(table(versions.map((row) => row[side]))));
    const merged = mergeManifest(base, ours, theirs);
    if (versions.some((row) => new Set(row).size === 3)) return void expect(merged).toBeUndefined();
    const expected = manifest(table(versions.map(([was, our, their]) => (our === was ? their : our))));
    expect(JSON.parse(merged)).toEqual(JSON.parse(expected));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("sorted dependencies stay sorted, with our indentation and line endings", () => {
  const text = (dependencies: object) => `${JSON.stringify({ dependencies }, null, "\t")}\n`.replaceAll("\n", "\r\n");
  expect(mergeManifest(text({}), text({ b: "1" }), text({ a: "1" }))).toBe(text({ a: "1", b: "1" }));
});

test("tables whose order matters, and broken JSON, are left to a repair", () => {
  const exporting = (exports: object) => manifest({ exports });
  expect(mergeManifest(exporting({}), exporting({ default: "a" }), exporting({ types: "b" }))).toBeUndefined();
  expect(mergeManifest(manifest({}), "{", manifest({ private: true }))).toBeUndefined();
});
