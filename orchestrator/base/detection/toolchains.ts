import { MAKEFILES } from "./makefile.js";
import { NODE_TOOLCHAINS } from "./node-toolchains.js";
import { poetry, uv } from "./python-toolchains.js";
import { chooseTasks } from "./tasks.js";
import { subcommands, type Toolchain } from "./toolchain.js";

const cargo: Toolchain = {
  manifests: ["Cargo.toml", "rust-toolchain", "rust-toolchain.toml"],
  lockfiles: { "Cargo.lock": "cargo update --workspace" },
  allow: subcommands("cargo", "build check test run clippy fmt add remove fetch tree"),
  isUsed: (project) => project.has("Cargo.toml"),
  detect(project) {
    const isLocked = project.isInWorktrees("Cargo.lock");
    const members = /^\[workspace[.\]]/m.test(project.text("Cargo.toml")) ? " --workspace" : "";
    return {
      setup: isLocked && /^source = /m.test(project.text("Cargo.lock")) ? "cargo fetch --locked" : undefined,
      test: `cargo test${members}${isLocked ? " --locked" : ""}`,
    };
  },
};

const go: Toolchain = {
  manifests: ["go.mod", "go.work", "go.work.sum"],
  lockfiles: { "go.sum": "go mod tidy" },
  allow: [...subcommands("go", "build test run vet fmt get mod list doc generate"), "gofmt"],
  isUsed: (project) => project.has("go.mod"),
  detect: (project) => ({
    setup: project.isInWorktrees("go.sum") && !project.has("vendor/modules.txt") ? "go mod download" : undefined,
    lint: "go vet ./...",
    test: "go test ./...",
  }),
};

export const make: Toolchain = {
  manifests: [],
  lockfiles: {},
  // Any target could deploy. Those that are gates are allowed as gates.
  allow: [],
  isUsed: (project) => MAKEFILES.some((name) => project.files.includes(name)),
  detect: (project) =>
    Object.fromEntries(Object.entries(chooseTasks(project, "make")).map(([kind, target]) => [kind, `make ${target}`])),
};

export const TOOLCHAINS: Toolchain[] = [...NODE_TOOLCHAINS, uv, poetry, cargo, go, make];
