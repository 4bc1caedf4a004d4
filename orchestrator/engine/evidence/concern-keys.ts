import { createHash, scryptSync } from "node:crypto";
import type { FileEdit } from "../../base/git/file-edits.js";

/** The same wherever the same rows are added and removed, so that an approval outlasts a repair. */
export function editKey({ path, after, added, removed, newText }: FileEdit): string {
  // Rows that only move, and a binary file, show in no added row.
  const change = added.length + removed.length > 0 ? [added, removed] : [after?.oid, newText];
  return textKey(JSON.stringify([path, after?.mode, change]));
}

export function textKey(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** Keys are stored, and may be sent to other clones, so this one is slow to guess a password from. */
export function secretKey(path: string, value: string): string {
  return scryptSync(value, path, 12, { N: 2 ** 12 }).toString("hex");
}
