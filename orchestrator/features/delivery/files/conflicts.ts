import type { Merge } from "../../../base/git/merge.js";
import type { Conflicts } from "./file-change.js";

/** What to tell the user, by git's name for the conflict. Where several apply, the first is the most helpful. */
const REASONS: [RegExp, string][] = [
  [/submodule/, "you and autobuild moved this submodule to different commits"],
  [/file\/directory/, "it is a file on one side and a folder on the other"],
  [/distinct modes/, "it is a different kind of file on each side"],
  [/directory rename|dir rename/, "one side moved a folder that the other added to"],
  [/rename\/rename/, "you and autobuild renamed it differently"],
  [/rename\/delete/, "one side renamed it and the other deleted it"],
  [/modify\/delete/, "one side changed it and the other deleted it"],
  [/binary/, "you and autobuild both changed this binary file"],
];

/** The merge's conflicts, under the names that the user knows. */
export function explainConflicts(merged: Merge): Conflicts {
  return new Map(
    merged.conflicts.map((path) => {
      const kinds = merged.details?.kinds.get(path)?.join() ?? "";
      const why = REASONS.find(([kind]) => kind.test(kinds))?.[1] ?? "you and autobuild wrote different things here";
      return [isMovedAside(path, merged) ? path.slice(0, path.lastIndexOf("~")) : path, why];
    }),
  );
}

/** Where two files or folders need the same path, git puts one of them at `NAME~LABEL`. */
export function isMovedAside(path: string, { details }: Merge): boolean {
  return details !== undefined && Object.values(details.labels).some((label) => path.endsWith(`~${label}`));
}
