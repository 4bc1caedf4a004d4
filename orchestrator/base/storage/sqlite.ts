import Database from "libsql";
import { UserError } from "../../../briefs/common/user-error.js";

export type Value = string | number | null;

const BUSY_TIMEOUT_MS = 30_000;

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

interface SqliteOptions {
  busyTimeoutMs?: number;
  /** The error for a file that is damaged. It may be met by any statement. */
  damaged?: (how: string) => Error;
}

/** The only file that knows which SQLite binding is in use. */
export class Sqlite {
  private readonly db: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(
    path: string,
    private readonly options: SqliteOptions = {},
  ) {
    try {
      this.db = new Database(path);
    } catch (cause) {
      const fix = "See that it is a file which you can read and write, in a folder that you can write to.";
      throw new UserError({ code: "cannot-open", problem: `${path} cannot be opened.`, fix, cause });
    }
    this.exec(`PRAGMA busy_timeout = ${options.busyTimeoutMs ?? BUSY_TIMEOUT_MS}`);
  }

  exec(sql: string): void {
    this.explaining(() => this.db.exec(sql));
  }

  /** Returns the id of the row that it inserted, if any. */
  run(sql: string, ...values: Value[]): number {
    return this.explaining(() => Number(this.statement(sql).run(values).lastInsertRowid));
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.explaining(() => this.statement(sql).all(values).map(withText) as Row[]);
  }

  /** Stored JSON. SQLite does not notice damage inside a value. */
  parse<Row>(json: string): Row {
    return this.explaining(() => JSON.parse(json));
  }

  /** Nested calls join the outer transaction. `DEFERRED` is for reading several tables at one instant. */
  transaction<Result>(work: () => Result, mode: "IMMEDIATE" | "DEFERRED" = "IMMEDIATE"): Result {
    if (this.db.inTransaction) return work();
    this.exec(`BEGIN ${mode}`);
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      if (this.db.inTransaction) this.exec("ROLLBACK");
      throw error;
    }
  }

  close(): void {
    this.statements.clear();
    this.db.close();
  }

  private statement(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  /** The binding aborts the whole process on text that is not UTF-8, as damaged text is. So a query asks for bytes. */
  private prepare(sql: string): Database.Statement {
    const statement = this.db.prepare(sql);
    if (!/^\s*(SELECT|WITH)\b/.test(sql)) return statement;
    const columns = statement.columns().map(({ name }) => `"${name}"`);
    const asBytes = columns.map((name) => `iif(typeof(${name}) = 'text', CAST(${name} AS BLOB), ${name}) AS ${name}`);
    return this.db.prepare(`SELECT ${asBytes.join(", ")} FROM (${sql})`);
  }

  private explaining<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      const isUnreadable = error instanceof SyntaxError || hasCode(error, /^ERR_ENCODING_INVALID/);
      const how = isUnreadable ? "a row cannot be read" : isDamage(error) && "SQLite cannot read it";
      throw (how && this.options.damaged?.(how)) || error;
    }
  }
}

function withText(row: unknown): unknown {
  const fields = row as Record<string, unknown>;
  for (const [name, value] of Object.entries(fields))
    if (value instanceof ArrayBuffer) fields[name] = utf8.decode(value);
  return fields;
}

export function isBusy(error: unknown): boolean {
  return hasCode(error, /^SQLITE_BUSY/);
}

export function isDamage(error: unknown): boolean {
  return hasCode(error, /^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT_READ)/);
}

function hasCode(error: unknown, code: RegExp): boolean {
  return error instanceof Error && "code" in error && code.test(String(error.code));
}

export function parseRows<Row>(db: Sqlite, sql: string, ...values: Value[]): Row[] {
  return db.all<{ data: string }>(sql, ...values).map(({ data }) => db.parse(data));
}
