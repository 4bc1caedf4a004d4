import { rmSync } from "node:fs";
import { join } from "node:path";
import { refsOf } from "./refs.js";
import type { Repository } from "./repository.js";

/** The refs under a prefix, each with the object that it names. */
export async function listRefs(repo: Repository, prefix: string): Promise<Map<string, string>> {
  const { stdout } = await repo.git(["for-each-ref", "--format=%(refname) %(objectname)", prefix]);
  const rows = stdout.split("\n").filter(Boolean);
  return new Map(rows.map((row) => row.split(" ") as [string, string]));
}

/** The caller is the refs' only writer, so a `.lock` file among them was left by a killed process. */
export async function deleteRefs(repo: Repository, refs: string[]): Promise<void> {
  if (refs.length === 0) return;
  for (const ref of refs) rmSync(join(repo.commonDir, `${ref}.lock`), { force: true });
  // Without --no-deref, a symbolic ref among them would take a branch with it.
  await repo.git(["update-ref", "--no-deref", "--stdin"], { input: refs.map((ref) => `delete ${ref}\n`).join("") });
}

/** Turns a run's refs into pins. A team's claims stay: they are fetched copies of what the remote has. */
export async function pinRefsOf(repo: Repository, id: string): Promise<void> {
  const refs = new Map(
    [...(await listRefs(repo, refsOf(id)))].filter(([ref]) => !ref.startsWith(`${refsOf(id)}team/`)),
  );
  for (const [ref, commit] of refs) if (!(await repo.pinned(ref))) await repo.pin(ref, commit);
  await deleteRefs(repo, [...refs.keys()]);
}
