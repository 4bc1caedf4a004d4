import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Ledger } from "../../../orchestrator/base/ledger/ledger.js";
import { FORMAT_VERSION } from "../../../orchestrator/base/ledger/schema.js";
import { isLocked, tryLock, withLocks } from "../../../orchestrator/base/storage/lock.js";
import { Sqlite } from "../../../orchestrator/base/storage/sqlite.js";
import { tempFolder } from "../../support/temp-repo.js";

test("a lock dies with its process", async () => {
  const path = join(tempFolder(), "lock");
  const hold = `globalThis.db = new (require("libsql"))(process.argv[1]); db.exec("BEGIN EXCLUSIVE");
    console.log("held"); process.stdin.resume()`;
  const holder = spawn(process.execPath, ["-e", hold, path]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  expect(isLocked(path)).toBe(true);

  holder.kill("SIGKILL");
  await once(holder, "exit");

  expect(isLocked(path)).toBe(false);
});

test("a lock also excludes its own process, and a wait that is given up holds nothing", async () => {
  const [a, b] = ["a", "b"].map((name) => join(tempFolder(), name)).sort();
  const lock = tryLock(b);

  await expect(withLocks([b, a], async () => {}, AbortSignal.abort())).rejects.toThrow("aborted");

  expect([isLocked(a), isLocked(b)]).toEqual([false, true]);
  lock.release();
  expect(isLocked(b)).toBe(false);
});

test("whoever only asks about a lock is not taken for its holder", () => {
  const path = join(tempFolder(), "lock");
  tryLock(path).release();
  const asker = new Sqlite(path, 0);
  onTestFinished(() => asker.close());
  asker.exec("BEGIN; SELECT * FROM sqlite_master");

  expect([tryLock(path), isLocked(path)]).toEqual([undefined, false]);
});

test("a ledger of a newer format is refused", () => {
  const folder = tempFolder();
  new Ledger(folder).close();
  new Sqlite(join(folder, "autobuild/ledger.db")).exec(`PRAGMA user_version = ${FORMAT_VERSION + 1}`);

  expect(() => new Ledger(folder)).toThrow(`has format ${FORMAT_VERSION + 1}`);
});

test("a transaction that fails leaves nothing, and passes belong to one run", () => {
  const ledger = new Ledger(tempFolder());
  const run = ledger.of("one");
  run.addPass("tree", "kept", false);
  const fail = () => {
    run.transaction(() => run.addPass("tree", "lost", false));
    throw new Error("Halfway");
  };

  expect(() => run.transaction(fail)).toThrow("Halfway");
  expect([run.pass("tree", "kept"), run.pass("tree", "lost")]).toEqual([{ flaky: false }, undefined]);
  expect(ledger.of("two").pass("tree", "kept")).toBeUndefined();
});

test("requests are served oldest first, and only the first answer counts", () => {
  const run = new Ledger(tempFolder()).of("one");
  const [first, second] = ["a", "b"].map((line) => run.addRequest({ type: "retry", line }));
  expect(run.nextRequest().id).toBe(first);

  run.answer(first, { isDriven: true });
  run.answer(first, { isDriven: false });

  expect([run.takeAnswer(first), run.nextRequest().id]).toEqual([{ isDriven: true }, second]);
});

test("a run that is forgotten leaves no rows of its other repositories, and takes no other run's", () => {
  const ledger = new Ledger(tempFolder());
  const places = ["one", "one-more"].map((id) => ledger.of(id).in("lib"));
  for (const place of places) {
    place.addLanding(0, { line: "a", title: "A", parent: "before", commit: "after" });
    place.addPass("tree", "test", false);
  }

  ledger.forgetRun("one");

  expect(places.map((place) => place.landings().length)).toEqual([0, 1]);
  expect(places.map((place) => place.pass("tree", "test"))).toEqual([undefined, { flaky: false }]);
});
