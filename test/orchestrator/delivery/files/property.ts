import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { deliverFiles } from "../../../../orchestrator/features/delivery/files/deliver-files.js";
import { type TempRepo, tempRepo } from "../../../support/temp-repo.js";
import { applyEdits, difference, type Edit, edit, overlaps, START } from "../../git/random-edits.js";
import { closeAll, commitAside, type Edits, open, realMerge, spelledOut } from "../../git/support.js";
import { disk, journalOf } from "./support.js";

const edits = (minLength: number, maxLength: number) => fc.array(edit, { minLength, maxLength });
const scenario = fc.record({
  staged: edits(0, 2),
  unstaged: edits(0, 3),
  ignored: fc.subarray(["new.txt", "out/x.log", "src/deep/cache.log"]),
  work: edits(1, 4),
});

// Too rare for a short run to draw.
const COLLISION = { staged: [], unstaged: [], ignored: ["out/x.log"], work: [{ kind: "link", path: "out" }] };

/** Runs random deliveries against a real `git merge`, and counts how they ended. */
export async function checkDeliveries(parameters: { seed: number; numRuns: number }) {
  const counts = { delivered: 0, undone: 0, conflict: 0, collision: 0 };
  await fc.assert(
    fc.asyncProperty(scenario, async (drawn) => {
      const user = tempRepo(null);
      try {
        for (const outcome of await checkOne(user, drawn)) counts[outcome]++;
      } finally {
        await closeAll();
        rmSync(user.root, { recursive: true });
      }
    }),
    { ...parameters, examples: [[COLLISION]] },
  );
  return counts;
}

async function checkOne(user: TempRepo, drawn: { staged: Edit[]; unstaged: Edit[]; ignored: string[]; work: Edit[] }) {
  const base = commitAside(user, undefined, START);
  user.git("reset", "-q", "--hard", base);
  const staged = applyEdits(START, drawn.staged, "the user");
  writeEdits(user, difference(START, staged));
  user.git("add", "-A");
  const theirs = applyEdits(staged, drawn.unstaged, "the user, later,");
  writeEdits(user, difference(staged, theirs));
  const taken = Object.keys({ ...staged, ...theirs });
  const ignored = drawn.ignored.filter((path) => !taken.some((other) => overlaps(path, other)));
  for (const path of ignored) user.write(path, "private");
  user.write(".git/info/exclude", ignored.map((path) => `/${path}\n`).join(""));

  const work = difference(START, applyEdits(START, drawn.work, "the agent"));
  const target = commitAside(user, base, work);
  const oracle = realMerge(user, commitAside(user, base, difference(START, theirs)), target);
  const merged = oracle && disk(oracle);
  const collides =
    merged && Object.keys(merged).some((path) => ignored.some((own) => isFile(path) && overlaps(path, own)));

  const gitState = () => ["index", "HEAD", "refs/heads/main"].map((name) => readFileSync(user.path(`.git/${name}`)));
  const before = { files: disk(user.root), git: gitState() };
  const [repo, journal] = [open(user), journalOf(user.root)];
  const outcome = await deliverFiles(repo, { base, target, journal });
  expect(gitState()).toEqual(before.git);
  expect(
    readdirSync(user.path(".git/refs"), { recursive: true })
      .filter((ref) => !ref.startsWith("autobuild"))
      .sort(),
  ).toEqual(["heads", "heads/main", "tags"]);

  if (!merged || collides) {
    expect(outcome.status).toBe("held");
    expect(outcome.changes.map(({ action }) => action)).toContain("conflict");
    expect(disk(user.root)).toEqual(before.files);
    return [merged ? "collision" : "conflict"];
  }
  const own = Object.entries(before.files).filter(([path]) =>
    ignored.some((file) => file === path || (!isFile(path) && file.startsWith(path))),
  );
  expect(outcome.status).toBe("delivered");
  expect(disk(user.root)).toEqual({ ...merged, ...Object.fromEntries(own) });

  // An undo also takes out what the user and the agent did alike, so it restores only where they did not.
  const touched = (edits: Edit[]) =>
    edits.filter(({ kind }) => kind !== "line").flatMap(({ path, to }) => [path, to ?? path]);
  const agents = touched(drawn.work);
  if (touched([...drawn.staged, ...drawn.unstaged]).some((a) => agents.some((b) => overlaps(a, b))))
    return ["delivered"];
  const delivered = disk(user.root);
  const undo = await deliverFiles(repo, { base: target, target: base, journal });
  expect(disk(user.root)).toEqual(undo.status === "held" ? delivered : before.files);
  expect(gitState()).toEqual(before.git);
  return undo.status === "held" ? ["delivered"] : ["delivered", "undone"];
}

const isFile = (path: string) => !path.endsWith("/");

function writeEdits(user: TempRepo, changed: Edits) {
  for (const path of Object.keys(changed).filter((path) => path in disk(user.root))) {
    rmSync(user.path(path));
    for (let folder = dirname(user.path(path)); readdirSync(folder).length === 0; folder = dirname(folder))
      rmdirSync(folder);
  }
  for (const [path, file] of Object.entries(changed)) {
    if (file === null) continue;
    const { mode, content } = spelledOut(file);
    mkdirSync(dirname(user.path(path)), { recursive: true });
    if (mode === "120000") symlinkSync(content, user.path(path));
    else user.write(path, content, mode === "100755" ? 0o777 : 0o666);
  }
}
