import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RootFiles } from "../../base/detection/root-files.js";
import { type Sorted, sortIgnored } from "../../base/git/ignored-files.js";

/** What Cargo checks against the sources. It links the programs beside these anew, but never removes one. */
const CARGO_CACHE = /^(deps|incremental|\.fingerprint|\.cargo-lock|\.rustc_info\.json|CACHEDIR\.TAG)$/;
const LOCAL_CRATE = /^name = "(.+)"\r?\nversion = .*\r?\n(?!source = )/gm;

/**
 * Sorts untracked paths into caches, which a slot keeps between checkouts, and others. Without `keep`, only Cargo's
 * count: the
 * caches of ESLint, Turborepo, mypy and the bundlers each miss some kind of change, and then repeat an old verdict.
 */
export function sortCaches(root: string, paths: string[], keep: string[] | undefined): Sorted {
  if (keep) return sortIgnored(root, paths, keep);
  const sorted: Sorted = { named: [], others: [] };
  for (const path of paths) {
    if (isCargoTarget(root, path)) sortCargoTarget(root, path, sorted);
    else sorted.others.push(path);
  }
  return sorted;
}

function isCargoTarget(root: string, path: string): boolean {
  const has = (name: string): boolean => existsSync(join(root, path, name));
  return (
    basename(path) === "target" &&
    has("../Cargo.toml") &&
    (has(".rustc_info.json") || has("CACHEDIR.TAG")) &&
    lstatSync(join(root, path)).isDirectory()
  );
}

function sortCargoTarget(root: string, target: string, { named, others }: Sorted): void {
  const lock = new RootFiles(join(root, dirname(target))).text("Cargo.lock");
  const local = [...lock.matchAll(LOCAL_CRATE)].map(([, name]) => name);
  // A build script's folder keeps what it once generated from a source that has since gone.
  const isDependency = (name: string): boolean => lock !== "" && !local.includes(name.replace(/-\w+$/, ""));
  const isProfile = (folder: string): boolean => existsSync(join(root, folder, ".fingerprint"));
  const visit = (folder: string): void => {
    const isCargos = folder === target || isProfile(folder);
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = `${folder}/${entry.name}`;
      if (isCargos && CARGO_CACHE.test(entry.name)) named.push(path);
      else if (!entry.isDirectory()) others.push(path);
      else if (entry.name === "build" && isProfile(folder)) {
        for (const name of readdirSync(join(root, path))) (isDependency(name) ? named : others).push(`${path}/${name}`);
      } else if (folder === target || isProfile(path)) visit(path);
      else others.push(path);
    }
  };
  visit(target);
}
