// Biome keeps imports from pointing up a layer. This finds what it cannot: a folder that is part of a ring of imports.
// It compares the entries of one folder, at every depth. A ring of files alone is allowed.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOTS = ["briefs", "machines", "runners", "orchestrator"];
const RELATIVE_IMPORT = /\b(?:from |import ?\(?\s*)"(\.[^"?]+)/g;

/** For each file or folder, those beside it that it imports from, each with one import as an example. */
const importsOf = new Map();

function addImport(importer, imported) {
  const paths = [importer, imported].map((path) => path.replace(/\.(js|tsx?)$/, "").split("/"));
  const depth = paths[0].findIndex((name, at) => name !== paths[1][at]) + 1;
  // Each side is named by its entry in the deepest folder that holds both. A folder's name ends in a slash.
  const [from, to] = paths.map((parts) => parts.slice(0, depth).join("/") + (depth < parts.length ? "/" : ""));
  if (!importsOf.has(from)) importsOf.set(from, new Map());
  importsOf.get(from).set(to, `${importer} imports ${imported}`);
}

/** The imports along a shortest way from a folder back to itself, if there is one. */
function ringThrough(folder) {
  const ways = new Map([[folder, []]]);
  for (const [from, way] of ways) {
    for (const [to, example] of importsOf.get(from) ?? []) {
      if (to === folder) return [...way, example];
      if (!ways.has(to)) ways.set(to, [...way, example]);
    }
  }
  return undefined;
}

const files = ROOTS.flatMap((root) => readdirSync(root, { recursive: true }).map((path) => join(root, path)));
for (const file of files.filter((path) => /\.tsx?$/.test(path))) {
  for (const [, specifier] of readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT))
    addImport(file, join(dirname(file), specifier));
}

for (const folder of [...importsOf.keys()].filter((name) => name.endsWith("/"))) {
  const ring = ringThrough(folder);
  if (!ring) continue;
  console.error(`${folder} is part of a ring of imports:\n  ${ring.join("\n  ")}`);
  process.exitCode = 1;
}
