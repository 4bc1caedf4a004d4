import { writeFileSync } from "node:fs";
import { editTree } from "../../../base/git/edit-tree.js";
import type { Merge, Sides } from "../../../base/git/merge.js";
import type { Repository } from "../../../base/git/repository.js";

/** The merged tree with readable labels on its markers. Unset unless markers show both sides of every conflict. */
export async function labelMarkers(repo: Repository, merged: Merge, snapshot: string): Promise<string | undefined> {
  const { tree, conflicts, details } = merged;
  if (!details) return tree;
  if ([...details.kinds.values()].flat().some((kind) => kind !== "contents")) return undefined;
  const entries = new Map((await repo.changes(snapshot, tree)).map(({ path, after }) => [path, after]));
  const marked: { path: string; mode: string; file: string }[] = [];
  for (const path of conflicts) {
    const entry = entries.get(path);
    // Latin-1 keeps every byte, whatever the file's encoding.
    const text = entry && (await repo.read(entry.oid))?.toString("latin1");
    if (!entry || !text?.includes(`< ${details.labels.ours}`)) return undefined;
    const file = repo.scratchPath();
    writeFileSync(file, relabel(text, details.labels), "latin1");
    marked.push({ path, mode: entry.mode, file });
  }
  const input = marked.map(({ file }) => `${file}\n`).join("");
  const oids = (await repo.git(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input })).stdout.split("\n");
  const edits = marked.map(({ path, mode }, at) => ({ path, after: { mode, oid: oids[at] ?? "" } }));
  return editTree(repo, tree, edits);
}

function relabel(text: string, { base, ours, theirs }: Sides): string {
  return text
    .replaceAll(ours, "yours")
    .replaceAll(theirs, "autobuild")
    .replace(/(?<=^\|+ )[0-9a-f]{4,}/gm, (short) => (base.startsWith(short) ? "base" : short));
}
