import { UserError } from "../../../briefs/common/user-error.js";
import { isBusy, type Sqlite } from "../storage/sqlite.js";
import { FORMAT_2_TABLES, rewriteForFormat2 } from "./format-2.js";

interface Migration {
  /** Only adds, so that it can be done beside a controller of the format before, and again when that has ended. */
  tables: string;
  rewrite?: (db: Sqlite) => void;
}

const FORMAT_1_TABLES = `CREATE TABLE runs (id TEXT PRIMARY KEY, checkout TEXT NOT NULL, used_at INTEGER NOT NULL, data TEXT NOT NULL);
   CREATE TABLE lines (run TEXT, id TEXT, position INTEGER NOT NULL, spec TEXT NOT NULL, data TEXT NOT NULL,
     PRIMARY KEY (run, id));
   CREATE TABLE landings (run TEXT, position INTEGER, data TEXT NOT NULL, PRIMARY KEY (run, position)) WITHOUT ROWID;
   CREATE TABLE passes (run TEXT, tree TEXT, command TEXT, flaky INTEGER NOT NULL, PRIMARY KEY (run, tree, command))
     WITHOUT ROWID;
   CREATE TABLE events (id INTEGER PRIMARY KEY, run TEXT NOT NULL, line TEXT, data TEXT NOT NULL);
   CREATE INDEX events_by_line ON events (run, line);
   CREATE TABLE sessions (id INTEGER PRIMARY KEY, run TEXT NOT NULL, line TEXT NOT NULL, data TEXT NOT NULL);
   CREATE INDEX sessions_by_line ON sessions (run, line);
   CREATE TABLE slots (folder TEXT PRIMARY KEY, data TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE requests (id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL, data TEXT NOT NULL, answer TEXT);`;

/** Step N brings a ledger from format N to N + 1. A released step never changes. */
const MIGRATIONS: Migration[] = [{ tables: FORMAT_1_TABLES }, { tables: FORMAT_2_TABLES, rewrite: rewriteForFormat2 }];

export const FORMAT_VERSION = MIGRATIONS.length;

/** Tells whether the ledger now has the current format. Its rows stay as they are while a run in it `isDriven`. */
export function migrate(db: Sqlite, path: string, isDriven: () => boolean): boolean {
  const version = (): number => db.all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
  const found = version();
  if (found > FORMAT_VERSION) {
    throw new UserError({
      code: "newer-ledger",
      problem: `${path} has format ${found}, and this autobuild reads up to ${FORMAT_VERSION}.`,
      fix: "Upgrade autobuild.",
    });
  }
  // With a write-ahead log this survives any kill; a power cut can lose the last moments, but corrupts nothing.
  db.exec("PRAGMA synchronous = NORMAL");
  if (found === FORMAT_VERSION) return true;
  useWriteAheadLog(db);
  return db.transaction(() => {
    const steps = MIGRATIONS.slice(version());
    for (const { tables } of steps) db.exec(tables);
    if (steps.length > 0 && isDriven()) return false;
    for (const { rewrite } of steps) rewrite?.(db);
    db.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
    return true;
  });
}

/** When two processes switch at once, SQLite refuses one instead of making it wait. */
function useWriteAheadLog(db: Sqlite): void {
  for (;;) {
    try {
      db.exec("PRAGMA journal_mode = WAL");
      return;
    } catch (error) {
      if (!isBusy(error)) throw error;
    }
  }
}
