import type { Shape, Toolchain } from "./differential.js";
import { json, RUST_TOOLS } from "./support.js";

const each = (table: Record<string, number>, files: (name: string, value: number) => Record<string, string>) =>
  Object.assign({}, ...Object.entries(table).map(([name, value]) => files(name, value)));

/** Every file in these folders, with its content, through links. */
const list = (folders: string) => `for f in $(find -L ${folders} -type f | sort); do echo "$f $(cat $f)"; done`;

/** Like most builds, it never removes what an earlier run wrote. */
const copyAll = (from: string, to: string) =>
  `mkdir -p ${to} && for f in ${from}/*; do if [ -f $f ]; then cp $f ${to}/; fi; done`;

const common = ({ sources, models, commitsOutput }: Shape, output: string) => ({
  ...each(sources, (name, value) => ({ [`src/${name}.txt`]: `${value}\n` })),
  ...each(models, (name, value) => ({ [`models/${name}.txt`]: `${value}\n` })),
  ...(commitsOutput && { [`${output}/committed.txt`]: "committed\n" }),
});

const nodeFiles = (shape: Shape, version: string) => ({
  ...common(shape, "dist"),
  ".gitignore": `node_modules/\nbuilt/\ncoverage/\n${shape.ignoresOutput ? "dist/\n" : ""}`,
  "package.json": json({
    name: "app",
    workspaces: ["packages/*"],
    dependencies: { dep: "file:vendor/dep", ...each(shape.packages, (name) => ({ [`pkg-${name}`]: version })) },
    scripts: {
      prepare: copyAll("src", "dist"),
      ...(shape.hasGenerator && { postinstall: copyAll("models", "node_modules/.client") }),
    },
  }),
  "vendor/dep/package.json": json({ name: "dep", version: "1.0.0" }),
  "vendor/dep/index.js": `module.exports = ${shape.vendored};\n`,
  ...each(shape.packages, (name, value) => ({
    [`packages/${name}/package.json`]: json({
      name: `pkg-${name}`,
      version: "1.0.0",
      scripts: { prepare: copyAll("src", "built") },
    }),
    [`packages/${name}/src/${value % 2}.txt`]: `${value}\n`,
  })),
});

const node = {
  look: `${list("dist coverage node_modules/.client node_modules/.cache node_modules/dep/*.js node_modules/pkg-*/built")}; echo looked`,
  litter: [
    "mkdir -p coverage node_modules/.cache; echo old | tee coverage/report node_modules/.cache/verdict",
    "mkdir -p node_modules/.client; echo old | tee node_modules/.client/a.txt node_modules/.client/extra.txt",
    "for f in node_modules/pkg-*/built; do echo old >$f/extra.txt; done",
    "rm -r node_modules/dep node_modules/.client",
    "true",
  ],
};

export const npm: Toolchain = {
  ...node,
  files: (shape) => nodeFiles(shape, "*"),
  setup: ["npm ci"],
  lock: "rm -f package-lock.json; npm install --package-lock-only --ignore-scripts",
};

export const pnpm: Toolchain = {
  ...node,
  files: (shape) => ({ ...nodeFiles(shape, "workspace:*"), "pnpm-workspace.yaml": "packages: [packages/*]\n" }),
  setup: ["pnpm install --frozen-lockfile"],
  lock: "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
};

export const make: Toolchain = {
  files: (shape) => ({
    ...common(shape, "out"),
    ...each(shape.packages, (name, value) => ({ [`packages/${name}.txt`]: `${value}\n` })),
    ".gitignore": `gen/\ntarget/\nlib/\n${shape.ignoresOutput ? "out/\n" : ""}`,
    "vendor/dep.txt": `${shape.vendored}\n`,
    Makefile: `generate:
\t${shape.hasGenerator ? copyAll("models", "gen").replaceAll("$", "$$$$") : "mkdir -p gen"}
build: $(patsubst src/%,out/%,$(wildcard src/*))
out/%: src/%
\tmkdir -p out && cp $< $@
libraries:
\tmkdir -p lib && cat vendor/dep.txt $(wildcard gen/* packages/*) >>lib/all.txt
test:
\tmkdir -p target && cp lib/all.txt $(wildcard src/*) target/
`,
  }),
  setup: [
    { run: "make generate", inputs: ["Makefile", "models"] },
    "make build",
    { run: "make libraries", inputs: ["Makefile", "vendor", "packages/*"] },
  ],
  look: `make -s test; ${list("gen out lib target")}; echo looked`,
  litter: ["echo old >gen/extra.txt", "echo old >>lib/all.txt", "rm -r gen", "echo old >target/extra.txt", "true"],
};

export const cargo: Toolchain = {
  files: ({ sources, models, packages, vendored, hasGenerator, ignoresOutput }) => ({
    ".gitignore": ignoresOutput ? "target/\n" : "",
    "Cargo.toml": `[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n${Object.keys(packages)
      .map((name) => `crate_${name} = { path = "crates/${name}" }\n`)
      .join("")}`,
    "src/main.rs": `fn main() {
    println!("${vendored}");
    ${Object.keys(packages)
      .map((name) => `println!("{}", crate_${name}::VALUE);`)
      .join("")}
    if let Some(folder) = option_env!("OUT_DIR") {
        let mut found: Vec<_> = std::fs::read_dir(folder).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
        found.sort();
        println!("{:?}", found);
    }
    println!("looked");
}\n`,
    ...each(sources, (name, value) => ({ [`src/bin/${name}.rs`]: `fn main() { println!("${value}"); }\n` })),
    ...each(models, (name, value) => ({ [`models/${name}.txt`]: `${name}${value}` })),
    ...each(packages, (name, value) => ({
      [`crates/${name}/Cargo.toml`]: `[package]\nname = "crate_${name}"\nversion = "0.1.0"\nedition = "2021"\n`,
      [`crates/${name}/src/lib.rs`]: `pub const VALUE: u8 = ${value};\n`,
    })),
    ...(hasGenerator && {
      "build.rs": `fn main() {
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR").unwrap());
    for file in std::fs::read_dir("models").into_iter().flatten().flatten() {
        std::fs::copy(file.path(), out.join(file.file_name())).unwrap();
    }
}\n`,
    }),
  }),
  setup: ["cargo fetch --locked"],
  look: "cargo build -q --locked; for name in app a b c; do target/debug/$name; done; cat target/tmp/* target/note",
  litter: ["mkdir -p target/tmp; echo old | tee target/tmp/state target/note", "true"],
  lock: "cargo generate-lockfile --offline",
  tools: RUST_TOOLS,
};
