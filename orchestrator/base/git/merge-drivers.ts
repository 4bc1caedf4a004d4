import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { checkOutInto } from "./edit-tree.js";
import type { Repository } from "./repository.js";
import { type GitOptions, joinNul, splitNul } from "./run-git.js";

interface DriverUse {
  /** The files that need merging. */
  paths: string[];
  /** How git is run for the merge, which decides the attributes that it sees. */
  gitOptions: Partial<GitOptions>;
  /** The commit or tree whose files the drivers find in their working folder. */
  source: string;
  /** merge-file's options, for a driver that cannot be started. */
  fallback: string[];
}

const configs = new WeakMap<Repository, Promise<Map<string, string>>>();
const folders = new WeakMap<Repository, Map<string, Promise<string>>>();

/**
 * Git's options that make the user's merge drivers run at the top of a copy of `source`. A driver is often named by a
 * path in the repository, and the folder that our merges run in has no files.
 */
export async function driverOptions(
  repo: Repository,
  { paths, gitOptions, source, fallback }: DriverUse,
): Promise<string[]> {
  const config = paths.length > 0 ? await mergeConfig(repo) : undefined;
  if (!config?.size) return [];
  const { stdout } = await repo.git(["check-attr", "-z", "--stdin", "merge"], { ...gitOptions, input: joinNul(paths) });
  const names = splitNul(stdout).filter((_, at) => at % 3 === 2);
  const keys = names.map((name) => `merge.${name === "unspecified" ? config.get("merge.default") : name}.driver`);
  const used = [...config].filter(([key]) => keys.includes(key));
  if (used.length === 0) return [];
  const folder = await driverFolder(repo, await repo.treeOf(source));
  return used.flatMap(([key, command]) => ["-c", `${key}=${inFolder(folder, command, fallback)}`]);
}

/** Git names the three versions relative to its own folder, so they are taken along and the result is brought back. */
function inFolder(folder: string, command: string, fallback: string[]): string {
  return `GIT_WORK_TREE='${folder.replaceAll("'", "'\\''").replaceAll("%", "%%")}'
cp %O %A %B "$GIT_WORK_TREE" || exit 1
(cd "$GIT_WORK_TREE" || exit 1
${command}
)
status=$?
case $status in
126 | 127) git merge-file -q ${fallback.join(" ")} %A %O %B; status=$? ;;
*) cp "$GIT_WORK_TREE"/%A %A || status=1 ;;
esac
cd "$GIT_WORK_TREE" && rm -f %O %A %B
[ $status = 0 ]`;
}

function mergeConfig(repo: Repository): Promise<Map<string, string>> {
  const read = async (): Promise<Map<string, string>> => {
    const args = ["config", "-z", "--get-regexp", String.raw`^merge\.(default|.*\.driver)$`];
    const rows = splitNul((await repo.git(args, { allow: [1] })).stdout);
    return new Map(rows.map((row) => [row.slice(0, row.indexOf("\n")), row.slice(row.indexOf("\n") + 1)]));
  };
  return remembered(configs, repo, read);
}

function driverFolder(repo: Repository, tree: string): Promise<string> {
  const byTree = folders.get(repo) ?? new Map();
  folders.set(repo, byTree);
  return remembered(byTree, tree, async () => {
    const folder = repo.scratchPath();
    await checkOutInto(repo, tree, folder);
    // A driver may be installed, as in node_modules, or lie in .git. No line can write to either.
    const ignored = await repo.git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
    for (const path of [".git", ...splitNul(ignored.stdout)].map((name) => name.replace(/\/$/, ""))) {
      const link = join(folder, path);
      if (existsSync(link) || !existsSync(join(repo.root, path))) continue;
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(join(repo.root, path), link);
    }
    return folder;
  });
}

/** A failure is forgotten, so that the next merge tries again. */
function remembered<Key, Value>(
  store: {
    get(key: Key): Promise<Value> | undefined;
    set(key: Key, value: Promise<Value>): void;
    delete(key: Key): void;
  },
  key: Key,
  make: () => Promise<Value>,
): Promise<Value> {
  const value =
    store.get(key) ??
    make().catch((error: unknown) => {
      store.delete(key);
      throw error;
    });
  store.set(key, value);
  return value;
}
