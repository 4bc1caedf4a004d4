// Biome keeps imports from pointing up a layer. This finds what it cannot: a ring between the folders of one layer.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOTS = ["briefs", "machines", "runners", "orchestrator"];
const IMPORT = /\b(?:from |import\(?) ?"(\.[^"?]+)/g;
const withoutExtension = (path) => path.replace(/\.(js|tsx?)$/, "");

/** For each file or folder, those beside it that it imports from, each with one import as the example. */
const edges = new Map();
for (const root of ROOTS) {
  for (const file of readdirSync(root, { recursive: true }).map((path) => join(root, path))) {
    if (!/\.tsx?$/.test(file)) continue;
    for (const [, specifier] of readFileSync(file, "utf8").matchAll(IMPORT))
      addEdge(file, join(dirname(file), specifier));
  }
}

function addEdge(importer, imported) {
  const [from, to] = [importer, imported].map((path) => path.split("/"));
  const depth = from.findIndex((name, at) => name !== to[at]) + 1;
  const [source, target] = [from, to].map((parts) =>
    depth < parts.length ? `${parts.slice(0, depth).join("/")}/` : withoutExtension(parts.join("/")),
  );
  // The library's entry point stands on top of the layers, and the clients reach it from within them.
  if (source !== "orchestrator/index")
    edges.set(source, (edges.get(source) ?? new Map()).set(target, `${importer} imports ${imported}`));
}

/** The imports of a shortest way from a folder back to itself. */
function ringThrough(start) {
  const ways = new Map([[start, []]]);
  for (const [node, way] of ways) {
    for (const [next, example] of edges.get(node) ?? []) {
      if (next === start) return [...way, example];
      if (!ways.has(next)) ways.set(next, [...way, example]);
    }
  }
  return undefined;
}

for (const folder of [...edges.keys()].filter((node) => node.endsWith("/"))) {
  const ring = ringThrough(folder);
  if (!ring) continue;
  console.error(`${folder} is part of a ring of imports:\n  ${ring.join("\n  ")}`);
  process.exitCode = 1;
}
