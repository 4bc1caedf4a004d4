import { chmodSync, lstatSync, mkdtempSync, readdirSync, renameSync, rmdirSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { quote } from "shell-quote";

const PREFIX = "set-aside-";

export function isDenied(error: unknown): boolean {
  return error instanceof Error && "code" in error && (error.code === "EACCES" || error.code === "EPERM");
}

/**
 * Clears a path. What this user may not remove, such as the files that a container made as root, is moved to a new
 * folder in `home`, whose path is then the result.
 */
export function removeOrSetAside(path: string, home: string): string | undefined {
  if (removeWhatIsOurs(path)) return undefined;
  if (basename(path).startsWith(PREFIX)) return path;
  const aside = mkdtempSync(join(home, PREFIX));
  renameSync(path, join(aside, basename(path)));
  return aside;
}

export function describeSetAside(folders: string[]): string {
  return `files of another user, such as a container's root, are set aside; to remove them: ${quote(["sudo", "rm", "-rf", ...folders])}`;
}

/** Removes all that this user may, and tells whether that was everything. */
function removeWhatIsOurs(path: string): boolean {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) unlinkSync(path);
    if (!stats?.isDirectory()) return true;
    if (stats.uid === process.getuid?.()) chmodSync(path, 0o700);
    const isEmpty = !readdirSync(path)
      .map((name) => removeWhatIsOurs(join(path, name)))
      .includes(false);
    if (isEmpty) rmdirSync(path);
    return isEmpty;
  } catch (error) {
    if (!isDenied(error)) throw error;
    return false;
  }
}
