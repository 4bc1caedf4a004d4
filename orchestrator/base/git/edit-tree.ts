import { mkdirSync, rmSync } from "node:fs";
import type { Change, Repository } from "./repository.js";
import { type GitOptions, type GitResult, joinNul } from "./run-git.js";

type Git = (args: string[], options?: Partial<GitOptions>) => Promise<GitResult>;

/** A tree with each path set to its `after` or, where it has none, removed. */
export async function editTree(repo: Repository, treeish: string, edits: Change[]): Promise<string> {
  const tree = await repo.treeOf(treeish);
  if (edits.length === 0) return tree;
  const removed = `0 ${"0".repeat(tree.length)}`;
  const input = joinNul(edits.map(({ path, after }) => `${after ? `${after.mode} ${after.oid}` : removed}\t${path}`));
  return inScratchIndex(repo, tree, async (git) => {
    await git(["update-index", "-z", "--index-info"], { input });
    return writeTree(git);
  });
}

/** A tree with these paths as they are in `source`. */
export async function withFilesOf(repo: Repository, treeish: string, source: string, paths: string[]): Promise<string> {
  const wanted = new Set(paths);
  const edits = (await repo.changes(treeish, source)).filter(({ path }) => wanted.has(path));
  return editTree(repo, treeish, edits);
}

/** Writes a tree's files into a new folder that is no worktree. Git LFS files stay pointers. */
export function checkOutInto(repo: Repository, tree: string, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  return inScratchIndex(repo, tree, async (git) => {
    const env = { GIT_DIR: repo.gitDir, GIT_WORK_TREE: folder, GIT_LFS_SKIP_SMUDGE: "1" };
    await git(["checkout-index", "--all"], { cwd: folder, env });
  });
}

/** The tree of a commit with a patch applied, or git's words on why it does not apply. */
export function applyPatch(
  repo: Repository,
  commit: string,
  patch: string,
): Promise<{ tree: string } | { error: string }> {
  return inScratchIndex(repo, commit, async (git) => {
    // Models miscount a hunk's lines far more often than they misquote them.
    const apply = ["apply", "--cached", "--recount", "--unidiff-zero", "--whitespace=nowarn"];
    const input = patch.endsWith("\n") ? patch : `${patch}\n`;
    const { exitCode, stderr } = await git(apply, { input, allow: [1, 128] });
    return exitCode === 0 ? { tree: await writeTree(git) } : { error: stderr };
  });
}

async function inScratchIndex<Result>(
  repo: Repository,
  treeish: string,
  work: (git: Git) => Promise<Result>,
): Promise<Result> {
  const env = { GIT_INDEX_FILE: repo.scratchPath() };
  const git: Git = (args, options) => repo.git(args, { ...options, env: { ...options?.env, ...env } });
  try {
    await git(["read-tree", "--no-sparse-checkout", treeish]);
    return await work(git);
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

async function writeTree(git: Git): Promise<string> {
  return (await git(["write-tree"])).stdout.trim();
}
