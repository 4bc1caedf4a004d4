import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { damagedLedger } from "../storage/damage.js";
import { isLocked, tryLock } from "../storage/lock.js";
import { ledgerFolder, lockPathIn } from "../storage/paths.js";
import { parseRows, Sqlite } from "../storage/sqlite.js";
import { withSource } from "./format-2.js";
import type { RunRecord } from "./records.js";
import { RunLedger } from "./run-ledger.js";
import { migrate } from "./schema.js";
import type { SlotRecord } from "./slot-record.js";

const HEADER_BYTES = 100;
const CREATION_MS = 30_000;

/** Every run of a repository, in one SQLite file that all of its worktrees see. */
export class Ledger {
  readonly folder: string;
  private readonly path: string;
  private readonly db: Sqlite;
  private readonly inode: number;
  private isCurrent = false;

  constructor(commonDir: string) {
    this.folder = ledgerFolder(commonDir);
    mkdirSync(this.folder, { recursive: true });
    this.path = join(this.folder, "ledger.db");
    const size = (): number => statSync(this.path, { throwIfNoEntry: false })?.size ?? Number.NaN;
    // SQLite takes an emptied file for a new one. The lock rules out that another process has only just created it.
    const creation = size() >= HEADER_BYTES ? undefined : tryLock(lockPathIn({ commonDir }, "ledger"), CREATION_MS);
    try {
      if (size() < HEADER_BYTES && this.runFolders("runs").length > 0) throw damagedLedger(this.path, "it is empty");
      this.db = new Sqlite(this.path, { damaged: (how) => damagedLedger(this.path, how) });
      this.inode = statSync(this.path).ino;
      this.upgrade();
    } finally {
      creation?.release();
    }
  }

  /** Migrates, and tells whether that is done. It is put off while an earlier release drives a run. */
  upgrade(): boolean {
    this.isCurrent ||= migrate(this.db, this.path, () => this.liveRuns().length > 0);
    return this.isCurrent;
  }

  /** Its file has been set aside or replaced since it was opened. */
  get wasReplaced(): boolean {
    return statSync(this.path, { throwIfNoEntry: false })?.ino !== this.inode;
  }

  /** Reads all of it, and throws if any part is damaged. */
  verify(): void {
    const [{ quick_check: found = "" } = {}] = this.db.all<{ quick_check: string }>(
      "SELECT quick_check FROM pragma_quick_check(1)",
    );
    if (found !== "ok") throw damagedLedger(this.path, "it fails SQLite's integrity check");
    for (const table of ["runs", "lines", "landings", "events", "sessions", "slots", "requests"])
      parseRows(this.db, `SELECT data FROM ${table}`);
    parseRows(this.db, "SELECT spec AS data FROM lines");
  }

  liveRuns(): string[] {
    const ids = this.db.all<{ id: string }>("SELECT id FROM runs").map(({ id }) => id);
    return ids.filter((id) => isLocked(this.of(id).lockPath));
  }

  /** Where the files of a run are that only a lost ledger knew. */
  lostFolder(id: string): string {
    return join(this.folder, "lost", id);
  }

  /** The ids of the runs that have files there. */
  runFolders(where: "runs" | "lost"): string[] {
    const folder = join(this.folder, where);
    return existsSync(folder) ? readdirSync(folder) : [];
  }

  /** It has taken the place of one that was lost, whose runs are not filed as lost yet. */
  get isReplacement(): boolean {
    return this.runFolders("runs").length > 0 && this.db.all("SELECT 1 FROM runs LIMIT 1").length === 0;
  }

  runsWithOldRefs(): string[] {
    return this.db.all<{ run: string }>("SELECT run FROM old_refs").map(({ run }) => run);
  }

  forgetOldRefs(id: string): void {
    this.db.run("DELETE FROM old_refs WHERE run = ?", id);
  }

  /** Also true where only the runs' folders are left, so that a command that reads replaces a lost ledger. */
  static exists(commonDir: string): boolean {
    return ["ledger.db", "runs"].some((name) => existsSync(join(ledgerFolder(commonDir), name)));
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
    return parseRows<RunRecord>(this.db, sql, checkout ?? null).map(withSource);
  }

  /** The run that a command means when it names none. */
  latest(checkout: string): string | undefined {
    const sql = "SELECT id FROM runs WHERE checkout = ? ORDER BY used_at DESC, rowid DESC LIMIT 1";
    return this.db.all<{ id: string }>(sql, checkout)[0]?.id;
  }

  /** By each slot's own folder. */
  slots(): Map<string, SlotRecord> {
    const rows = this.db.all<{ folder: string; data: string }>("SELECT folder, data FROM slots");
    return new Map(rows.map(({ folder, data }) => [folder, this.db.parse(data)]));
  }

  saveSlot(folder: string, record: SlotRecord): void {
    this.db.run("INSERT OR REPLACE INTO slots VALUES (?, ?)", folder, JSON.stringify(record));
  }

  forgetSlot(folder: string): void {
    this.db.run("DELETE FROM slots WHERE folder = ?", folder);
  }

  forgetRun(id: string): void {
    this.transaction(() => {
      for (const table of ["lines", "landings", "passes", "failures", "events", "sessions", "requests", "old_refs"])
        this.db.run(`DELETE FROM ${table} WHERE run = ?`, id);
      // Its other repositories' rows are under RUN/NAME. An id holds nothing that GLOB reads as a pattern.
      for (const table of ["landings", "passes", "failures"])
        this.db.run(`DELETE FROM ${table} WHERE run GLOB ?`, `${id}/*`);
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
