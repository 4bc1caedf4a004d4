/** One file of a change. */
export interface FileDiff {
  path: string;
  /** Such as "added" or "renamed from a.ts". */
  how: string;
  patch: string;
  isGenerated: boolean;
}

export interface FittedDiff {
  /** Every file, sources first. */
  files: (Omit<FileDiff, "patch"> & { isCut: boolean })[];
  text: string;
}

/** Fits a change into `room` characters. Generated files get what sources leave, and no file crowds out a smaller one. */
export function fitDiff(diffs: FileDiff[], room: number): FittedDiff {
  const groups = [false, true].map((isGenerated) => diffs.filter((diff) => diff.isGenerated === isGenerated));
  const shown = new Map<FileDiff, string>();
  let left = room;
  for (const group of groups) {
    for (const [at, diff] of group.toSorted((a, b) => a.patch.length - b.patch.length).entries()) {
      const share = Math.floor(left / (group.length - at));
      const part =
        diff.patch.length <= share ? diff.patch : diff.patch.slice(0, diff.patch.lastIndexOf("\n", share) + 1);
      shown.set(diff, part);
      left = Math.max(0, left - part.length);
    }
  }
  const ordered = groups.flat();
  const isCut = (diff: FileDiff): boolean => shown.get(diff) !== diff.patch;
  return {
    files: ordered.map((diff) => ({
      path: diff.path,
      how: diff.how,
      isGenerated: diff.isGenerated,
      isCut: isCut(diff),
    })),
    text: ordered.map((diff) => `${shown.get(diff)}${isCut(diff) && shown.get(diff) ? "[cut short]\n" : ""}`).join(""),
  };
}
