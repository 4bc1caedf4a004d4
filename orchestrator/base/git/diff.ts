import type { Location } from "./locate.js";
import { runGit } from "./run-git.js";

/** The patch between two commits, in git's plain format whatever the user has configured. */
async function patch(repo: Location, from: string, to: string, options: string[] = []): Promise<string> {
  return (await patchBytes(repo, from, to, options)).toString();
}

/** Files need not be UTF-8, so only these bytes apply. */
export async function patchBytes(repo: Location, from: string, to: string, options: string[] = []): Promise<Buffer> {
  const args = ["-c", "core.quotePath=false", "diff-tree", "-p", "-M", ...options, from, to];
  return (await runGit(args, { cwd: repo.root })).bytes;
}

const HOW: Record<string, string> = { A: "added", D: "deleted", M: "changed", T: "changed in kind" };

/** The patch, file by file. The paths are git's own, and not read from the patch's headers. */
export async function filePatches(
  repo: Location,
  from: string,
  to: string,
): Promise<{ path: string; how: string; patch: string }[]> {
  const output = await patch(repo, from, to, ["--raw", "-z"]);
  // An empty field separates the list of files from the patch.
  const end = output.indexOf("\0\0");
  if (end < 0) return [];
  const fields = output.slice(0, end).split("\0").reverse();
  const sections = output
    .slice(end + 2)
    .split(/(?<=\n)(?=diff --git )/)
    .reverse();
  const files: { path: string; how: string; patch: string }[] = [];
  for (let record = fields.pop(); record !== undefined; record = fields.pop()) {
    const status = record.split(" ")[4]?.[0] ?? "";
    const how = HOW[status] ?? `renamed from ${fields.pop()}`;
    // Git shows a file that has become a link as one deletion and one addition.
    files.push({ path: fields.pop() ?? "", how, patch: `${sections.pop()}${status === "T" ? sections.pop() : ""}` });
  }
  return files;
}
