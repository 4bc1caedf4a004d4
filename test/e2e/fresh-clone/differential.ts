import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { tempFolder } from "../../support/temp-repo.js";
import { project, useTools } from "./support.js";

/** What varies in a sample project. Each toolchain turns it into files in its own way. */
export interface Shape {
  sources: Record<string, number>;
  /** A generator's inputs. */
  models: Record<string, number>;
  /** The project's other packages, by which its manifests change. */
  packages: Record<string, number>;
  /** The code of a dependency that lies in the repository. */
  vendored: number;
  hasGenerator: boolean;
  ignoresOutput: boolean;
  /** A file is committed in the folder that the build writes to. */
  commitsOutput: boolean;
}

export interface Toolchain {
  files(shape: Shape): Record<string, string>;
  setup: (string | { run: string; inputs: string[] })[];
  /** Prints all that a gate could base its verdict on. */
  look: string;
  /** What a careless gate or session leaves behind. */
  litter: string[];
  /** Brings the lockfile in step with the manifests. */
  lock?: string;
  tools?: string[];
}

const name = fc.constantFrom("a", "b", "c");
const value = fc.integer({ min: 1, max: 9 });
const table = fc.constantFrom("sources", "sources", "models", "models", "packages");
const anyChange = fc.oneof(
  { weight: 4, arbitrary: fc.record({ write: table, name, value }) },
  { weight: 3, arbitrary: fc.record({ remove: table, name }) },
  { weight: 1, arbitrary: fc.record({ vendored: value }) },
  { weight: 2, arbitrary: fc.record({ flip: fc.constantFrom("hasGenerator", "ignoresOutput", "commitsOutput") }) },
);
const anyRound = fc.record({ changes: fc.array(anyChange, { minLength: 1, maxLength: 3 }), litter: fc.nat() });

function apply(shape: Shape, change) {
  if (change.write) shape[change.write][change.name] = change.value;
  else if (change.remove) delete shape[change.remove][change.name];
  else if (change.flip) shape[change.flip] = !shape[change.flip];
  else shape.vendored = change.vendored;
}

/** Takes the same slots through random trees. On each, the gate and the agent must see what a fresh clone shows. */
export async function compareWithFreshClones(toolchain: Toolchain, seed: number, trees: number) {
  const look = (who: string) => `(${toolchain.look}) >"$T/${who}" 2>/dev/null; sh "$T/litter" 2>/dev/null; true`;
  const repo = project(
    { "notes.txt": "" },
    { setup: toolchain.setup, verify: [look("gate")], build: `${look("agent")}; echo more >>notes.txt` },
  );
  useTools(repo, ...(toolchain.tools ?? []));
  const shape: Shape = {
    sources: { a: 1, b: 2 },
    models: { a: 1, c: 3 },
    packages: { a: 1 },
    vendored: 1,
    hasGenerator: true,
    ignoresOutput: true,
    commitsOutput: false,
  };
  const rounds = fc.sample(anyRound, { seed, numRuns: trees, unbiased: true });
  let before: Record<string, string> = {};
  for (const [at, { changes, litter }] of rounds.entries()) {
    if (at > 0) for (const change of changes) apply(shape, change);
    const files = toolchain.files(shape);
    const differing = Object.keys({ ...before, ...files }).filter((path) => before[path] !== files[path]);
    for (const path of differing) path in files ? repo.write(path, files[path]) : repo.git("rm", "-q", path);
    if (toolchain.lock && differing.some((path) => /(package\.json|Cargo\.toml)$/.test(path))) repo.sh(toolchain.lock);
    repo.git("add", "-f", ...Object.keys(files));
    repo.commit();
    before = files;
    repo.sh(
      `rm -f "$T/gate" "$T/agent"; cat >"$T/litter" <<'END'\n${toolchain.litter[litter % toolchain.litter.length]}\nEND`,
    );

    const run = await repo.autobuild("Take notes", "--fresh");

    const clone = join(tempFolder(), "project");
    repo.git("clone", "-q", repo.root, clone);
    for (const step of toolchain.setup) repo.sh(`export CI=1; ${step.run ?? step}`, clone);
    const fresh = repo.sh(`(${toolchain.look}) 2>/dev/null; true`, clone);
    rmSync(clone, { recursive: true });
    const seenBy = (who: string) => existsSync(join(repo.shared, who)) && readFileSync(join(repo.shared, who), "utf8");
    const where = `Seed ${seed}, tree ${at}, after ${JSON.stringify(rounds.slice(0, at + 1))}\n${run.stdout}${run.stderr}`;
    expect(fresh).toContain("looked");
    expect({ gate: seenBy("gate"), agent: seenBy("agent") }, where).toEqual({ gate: fresh, agent: fresh });
  }
}
