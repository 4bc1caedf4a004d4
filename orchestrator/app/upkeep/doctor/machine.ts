import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import prettyBytes from "pretty-bytes";
import manifest from "../../../../package.json" with { type: "json" };
import { askCli } from "../../../../runners/process/ask-cli.js";
import { isNearlyFull } from "../../../base/disk-space.js";
import { type Diagnosis, fault, isOlder, ok, warning } from "./diagnosis.js";

const OLDEST_GIT = "2.39";
const OLDEST_NODE = manifest.engines.node.replace(">=", "");
const GIT_TIMEOUT_MS = 30_000;
/** Room for a few slots with their dependencies. */
const ENOUGH_BYTES = 2e9;

export function checkNode(): Diagnosis {
  const version = process.versions.node;
  if (!isOlder(version, OLDEST_NODE)) return ok("node", version);
  return fault("node", `Node ${version} is too old.`, `Install Node ${OLDEST_NODE} or later.`);
}

export async function checkGit(env: Record<string, string>): Promise<Diagnosis> {
  const version = /\d+(\.\d+)+/.exec((await askCli("git", ["--version"], env, GIT_TIMEOUT_MS)).stdout)?.[0];
  if (version && !isOlder(version, OLDEST_GIT)) return ok("git", version);
  const text = version ? `git ${version} is too old.` : "git could not be started.";
  return fault("git", text, `Install git ${OLDEST_GIT} or later, and put it on PATH.`);
}

/** The folders need not exist yet. Free space is reported once for each disk. */
export function checkDisks(state: string, ledger: string | undefined): Diagnosis[] {
  const folders = [{ path: state, what: "worktrees", move: "Set XDG_STATE_HOME to another folder." }];
  if (ledger) folders.push({ path: ledger, what: "the ledger", move: "Work in a clone that you can write to." });
  const seen = new Set<number>();
  return folders.flatMap(({ path, what, move }) => {
    const folder = nearestExisting(path);
    if (!isWritableFolder(folder)) return fault("disk", `The folder for ${what}, ${path}, cannot be written.`, move);
    const { dev } = statSync(folder);
    if (seen.has(dev)) return [];
    seen.add(dev);
    const { bavail, bsize, blocks } = statfsSync(folder);
    const text = `${prettyBytes(bavail * bsize)} free for ${what}, in ${path}`;
    const fix = "Make room; `autobuild clean` frees what earlier runs left.";
    if (isNearlyFull(folder)) return fault("disk", `Only ${text}: a run would pause at once.`, fix);
    return blocks > 0 && bavail * bsize < ENOUGH_BYTES ? warning("disk", `Only ${text}.`, fix) : ok("disk", text);
  });
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function isWritableFolder(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
