import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "libsql";
import { workspace } from "../../support/workspace.js";
import { placeholders } from "./placeholders.mjs";

/** A workspace as the release of format 1 left it. `make.mjs` tells how each was made. */
export function unpack(name: "one-shot" | "fleet" | "team") {
  const repo = workspace(null);
  const root = dirname(repo.root);
  rmSync(repo.root, { recursive: true });
  const stored = readFileSync(new URL(`${name}.fixture`, import.meta.url), "utf8");
  const values = placeholders(root);
  const { texts, binaries, packs, schema, ledger } = JSON.parse(
    stored.replace(/<[A-Z\d_]+>/g, (key) => values[key] ?? key),
  );
  for (const [files, encoding] of [
    [texts, "utf8"],
    [binaries, "base64"],
  ]) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content, encoding);
    }
  }
  for (const [gitDir, pack] of Object.entries(packs)) {
    for (const folder of ["objects", "refs"]) mkdirSync(join(root, gitDir, folder), { recursive: true });
    execFileSync("git", ["-C", join(root, gitDir), "unpack-objects", "-q"], { input: Buffer.from(pack, "base64") });
  }
  const ledgerPath = repo.path(".git/autobuild/ledger.db");
  const db = new Database(ledgerPath);
  db.exec(`PRAGMA journal_mode = WAL; ${schema.join(";")}; PRAGMA user_version = 1`);
  for (const [table, rows] of Object.entries(ledger))
    for (const row of rows) db.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`).run(row);
  repo.env.XDG_STATE_HOME = join(root, "state");
  repo.configure({ setup: undefined, verify: undefined });
  /** `db` is open on the ledger, as an earlier release would have it. */
  return { ...repo, db, beside: (path: string) => join(root, path), id: ledger.runs[0][0] };
}
