import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Repository } from "../../../orchestrator/base/git/repository.js";
import { type TempRepo, tempFolder } from "../../support/temp-repo.js";

/** A string or buffer is a plain file. */
export type File = string | Buffer | { mode: string; content: string | Buffer };
/** `null` deletes. */
export type Edits = Record<string, File | null>;

export const executable = (content: string) => ({ mode: "100755", content });
export const link = (content: string) => ({ mode: "120000", content });
export const submodule = (content: string) => ({ mode: "160000", content });

export function spelledOut(file: File) {
  return typeof file === "string" || Buffer.isBuffer(file) ? { mode: "100644", content: file } : file;
}

const opened: Repository[] = [];

export function open({ root }: { root: string }) {
  const repo = new Repository({ root, gitDir: join(root, ".git"), commonDir: join(root, ".git") });
  opened.push(repo);
  return repo;
}

export const closeAll = () => Promise.all(opened.splice(0).map((repo) => repo.close()));

/** A commit made as an agent's is, away from the checkout. No ref moves. A key in Latin-1 can spell any bytes. */
export function commitAside({ root }: { root: string }, parent: string | undefined, edits: Edits, names = "utf8") {
  const quoted = (path: string) =>
    `"${[...Buffer.from(path, names)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("")}"`;
  const entries = Object.entries(edits);
  const script = [
    `commit refs/aside\nmark :1\ncommitter A <a@example.invalid> 0 +0000\ndata 0\n${parent ? `from ${parent}\n` : ""}`,
    ...entries.filter(([, file]) => file === null).map(([path]) => `D ${quoted(path)}\n`),
    ...entries.flatMap(([path, file]) => {
      if (file === null) return [];
      const { mode, content } = spelledOut(file);
      if (mode === "160000") return [`M ${mode} ${content} ${quoted(path)}\n`];
      return [`M ${mode} inline ${quoted(path)}\ndata ${Buffer.byteLength(content)}\n`, content, "\n"];
    }),
    "\nget-mark :1\nreset refs/aside\n",
  ];
  const input = Buffer.concat(script.map((part) => Buffer.from(part)));
  return execFileSync("git", ["fast-import", "--quiet"], { cwd: root, input, encoding: "utf8" }).trim();
}

/** A tree's files and their text. */
export async function filesOf(repo: Repository, tree: string) {
  const files: Record<string, string> = {};
  for (const { path, after } of await repo.changes(await repo.emptyTree(), tree)) {
    files[path] = String(await repo.read(after.oid));
  }
  return files;
}

export function nestedRepo(user: TempRepo, folder: string) {
  user.write(`${folder}/inner.txt`, "inner\n");
  user.git("-C", folder, "init", "-q");
}

/** The oracle: a real `git merge` of two commits, in a checkout of its own. Unset where that conflicts. */
export function realMerge({ root }: { root: string }, ours: string, theirs: string) {
  const scratch = tempFolder();
  for (const folder of ["objects/info", "refs"]) mkdirSync(join(scratch, ".git", folder), { recursive: true });
  writeFileSync(join(scratch, ".git/objects/info/alternates"), join(root, ".git/objects"));
  writeFileSync(join(scratch, ".git/HEAD"), ours);
  const git = (...args: string[]) => execFileSync("git", args, { cwd: scratch, stdio: "pipe" });
  git("reset", "-q", "--hard");
  try {
    git("-c", "maintenance.auto=false", "merge", "--no-edit", theirs);
    return scratch;
  } catch (error) {
    if (!String(error.stdout).includes("CONFLICT")) throw error;
    rmSync(scratch, { recursive: true });
    return undefined;
  }
}
