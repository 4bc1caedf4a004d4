import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compareWithFreshClones } from "../e2e/fresh-clone/differential.js";
import { project, RUST_TOOLS, useTools } from "../e2e/fresh-clone/support.js";
import { cargo } from "../e2e/fresh-clone/toolchains.js";

test(
  "a reused slot of a Cargo project shows what a fresh clone shows",
  () => compareWithFreshClones(cargo, 1, 8),
  600_000,
);

test.each(["the environment", "Cargo's settings"])(
  "Cargo keeps its slot's own target/, though %s name a shared one",
  async (source) => {
    const repo = project(
      {
        ".gitignore": "target/\n",
        "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/main.rs": "fn main() { assert_eq!(2, 2) }\n",
      },
      { verify: ['cargo run 2>>"$T/log"'] },
    );
    useTools(repo, ...RUST_TOOLS);
    const shared = join(repo.shared, "target");
    if (source === "the environment") repo.env.CARGO_TARGET_DIR = shared;
    else {
      mkdirSync(join(repo.env.HOME, ".cargo"));
      writeFileSync(join(repo.env.HOME, ".cargo/config.toml"), `[build]\ntarget-dir = "${shared}"\n`);
    }
    repo.sh("cargo generate-lockfile --offline");
    repo.commit();

    expect(await repo.change("echo more >>notes.txt")).toBe(0);
    expect(await repo.change("echo more >>notes.txt")).toBe(0);
    expect(repo.noted("log").filter((row) => row.includes("Compiling"))).toHaveLength(1);
    expect(await repo.change("echo 'fn main() { assert_eq!(2, 3) }' >src/main.rs")).toBe(1);
    expect(repo.sh('ls "$T"')).not.toContain("target");
  },
);
