import { rmSync, writeFileSync } from "node:fs";
import { isBinary, type Text } from "./lost-change.js";
import type { Repository } from "./repository.js";

/** merge-file's exit code is the number of conflicts, up to 127. */
const CONFLICT_COUNTS = Array.from({ length: 127 }, (_, count) => count + 1);

/** Git's plain merge of one file, which no attribute or driver has a say in. Unset for a binary file. */
export async function mergeText(
  repo: Repository,
  { base, ours, theirs }: Record<"base" | "ours" | "theirs", Text>,
  options: string[],
): Promise<{ oid: string; isClean: boolean } | undefined> {
  if ([base, ours, theirs].some(isBinary)) return undefined;
  const files = [ours, base, theirs].map((text) => {
    const file = repo.scratchPath();
    writeFileSync(file, text ?? "", "latin1");
    return file;
  });
  try {
    const { exitCode } = await repo.git(["merge-file", "-q", ...options, ...files], { allow: CONFLICT_COUNTS });
    const { stdout } = await repo.git(["hash-object", "-w", "--no-filters", files[0] as string]);
    return { oid: stdout.trim(), isClean: exitCode === 0 };
  } finally {
    for (const file of files) rmSync(file, { force: true });
  }
}

/** merge-file's options for what markers call each side. */
export function labelOptions({ base, ours, theirs }: Record<"base" | "ours" | "theirs", string>): string[] {
  return [ours, base, theirs].flatMap((label) => ["-L", label]);
}
