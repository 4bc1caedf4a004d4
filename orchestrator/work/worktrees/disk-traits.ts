import { chmodSync, existsSync, mkdtempSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { GitSetting } from "../../base/git/config-file.js";
import { orElse } from "../../base/git/on-disk.js";
import type { DiskTraits } from "../../base/ledger/slot-record.js";

/** Tries the disk as `git init` does. The user's config describes their checkout's disk, which may be another kind. */
export function probeDisk(folder: string): DiskTraits {
  const probe = mkdtempSync(join(folder, "probe-"));
  const file = join(probe, "file");
  const keepsMode = (mode: number): boolean => {
    chmodSync(file, mode);
    return (statSync(file).mode & 0o100) === (mode & 0o100);
  };
  try {
    writeFileSync(file, "");
    return {
      ignoreCase: existsSync(join(probe, "FILE")),
      fileMode: orElse(() => keepsMode(0o700) && keepsMode(0o600), false),
      symlinks: orElse(() => {
        symlinkSync("file", join(probe, "link"));
        return true;
      }, false),
    };
  } finally {
    rmSync(probe, { recursive: true });
  }
}

export function diskSettings(disk: DiskTraits): GitSetting[] {
  return Object.entries(disk).map(([name, value]) => ({ key: `core.${name}`, value: String(value) }));
}
