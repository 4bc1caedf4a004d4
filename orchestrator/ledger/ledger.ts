import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { RunRecord } from "./records.js";
import { RunLedger } from "./run-ledger.js";
import { migrate } from "./schema.js";
import type { SlotRecord } from "./slot-record.js";
import { parseRows, Sqlite } from "./sqlite.js";

export function ledgerFolder(commonDir: string): string {
  return join(commonDir, "autobuild");
}

/** A lock that every run of the repository shares. */
export function lockPathIn({ commonDir }: { commonDir: string }, name: string): string {
  return join(ledgerFolder(commonDir), "locks", encodeURIComponent(name));
}

/** Every run of a repository, in one SQLite file that all of its worktrees see. */
export class Ledger {
  readonly folder: string;
  private readonly db: Sqlite;

  constructor(commonDir: string) {
    this.folder = ledgerFolder(commonDir);
    mkdirSync(this.folder, { recursive: true });
    const path = join(this.folder, "ledger.db");
    this.db = new Sqlite(path);
    migrate(this.db, path);
  }

  /** Reading never creates a ledger. */
  static exists(commonDir: string): boolean {
    return existsSync(join(ledgerFolder(commonDir), "ledger.db"));
  }

  transaction<Result>(work: () => Result): Result {
    return this.db.transaction(work);
  }

  /** Differs after every write, by this connection or another. */
  get revision(): string {
    const sql = "SELECT data_version || '.' || total_changes() AS revision FROM pragma_data_version";
    return this.db.all<{ revision: string }>(sql)[0]?.revision ?? "";
  }

  /** Most recently used first. */
  runs(checkout?: string): RunRecord[] {
    const sql = "SELECT data FROM runs WHERE ?1 IS NULL OR checkout = ?1 ORDER BY used_at DESC, rowid DESC";
    return parseRows(this.db, sql, checkout ?? null);
  }

  /** The run that a command means when it names none. */
  latest(checkout: string): string | undefined {
    const sql = "SELECT id FROM runs WHERE checkout = ? ORDER BY used_at DESC, rowid DESC LIMIT 1";
    return this.db.all<{ id: string }>(sql, checkout)[0]?.id;
  }

  /** By each slot's own folder. */
  slots(): Map<string, SlotRecord> {
    const rows = this.db.all<{ folder: string; data: string }>("SELECT folder, data FROM slots");
    return new Map(rows.map(({ folder, data }) => [folder, JSON.parse(data)]));
  }

  saveSlot(folder: string, record: SlotRecord): void {
    this.db.run("INSERT OR REPLACE INTO slots VALUES (?, ?)", folder, JSON.stringify(record));
  }

  forgetSlot(folder: string): void {
    this.db.run("DELETE FROM slots WHERE folder = ?", folder);
  }

  forgetRun(id: string): void {
    this.transaction(() => {
      for (const table of ["lines", "landings", "passes", "events", "sessions", "requests"])
        this.db.run(`DELETE FROM ${table} WHERE run = ?`, id);
      // Its other repositories' rows are under RUN/NAME. An id holds nothing that GLOB reads as a pattern.
      for (const table of ["landings", "passes"]) this.db.run(`DELETE FROM ${table} WHERE run GLOB ?`, `${id}/*`);
      this.db.run("DELETE FROM runs WHERE id = ?", id);
    });
  }

  of(run: string): RunLedger {
    return new RunLedger(this.db, run, join(this.folder, "runs", run));
  }

  close(): void {
    this.db.close();
  }
}

export interface Ledgers {
  /** Creating the ledger is put off until nothing can be refused any more. */
  existing(): Ledger | undefined;
  open(): Ledger;
}
