import { join } from "node:path";
import { statsOf } from "../../../base/git/on-disk.js";
import { ancestors } from "../../../base/git/paths.js";
import type { Change } from "../../../base/git/repository.js";
import { ABSENT, contentsOf, type Fingerprint, fingerprint, NOT_A_FILE } from "./disk.js";
import type { FilesPlan } from "./plan.js";

interface FileStep {
  kind: "file";
  path: string;
  from: Fingerprint;
  to: Fingerprint;
}

/** One change to the disk, which happens whole or not at all, and can be taken back. */
export type Step = FileStep | { kind: "mkdir"; path: string } | { kind: "rmdir"; path: string; mode: number };

/** Deletions go first, since a new file or folder may need the name, or one that differs only by case. */
export function stepsFor(root: string, { writes, seen }: FilesPlan, staged: string): Step[] {
  const deleted = writes.filter(({ after }) => !after);
  const written = writes.filter(({ after }) => after);
  const fileStep = ({ path, before, after }: Change): Step => ({
    kind: "file",
    path,
    from: before ? (seen.get(path) ?? NOT_A_FILE) : ABSENT,
    to: after ? fingerprint(staged, path) : ABSENT,
  });

  const needed = new Set(written.flatMap(({ path }) => ancestors(path)));
  const inTheWay = written.flatMap(({ path }) =>
    statsOf(root, path)?.isDirectory() ? contentsOf(root, path).folders : [],
  );
  // As git does, leave the folder that the user's shell is in.
  const emptied = deleted.flatMap(({ path }) => ancestors(path)).filter((path) => join(root, path) !== process.cwd());
  const unneeded = [...new Set([...emptied, ...inTheWay])].filter((path) => !needed.has(path));
  const removed = new Set(unneeded.map((path) => statsOf(root, path)?.ino));
  const isMissing = (path: string): boolean => {
    const stats = statsOf(root, path);
    return !stats?.isDirectory() || removed.has(stats.ino);
  };

  return [
    ...deleted.map(fileStep),
    ...unneeded
      .sort((a, b) => b.length - a.length)
      .map((path): Step => ({ kind: "rmdir", path, mode: statsOf(root, path)?.mode ?? 0o755 })),
    ...[...needed].filter(isMissing).map((path): Step => ({ kind: "mkdir", path })),
    ...written.map(fileStep),
  ];
}
