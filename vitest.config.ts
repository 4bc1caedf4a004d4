import { defineConfig } from "vitest/config";

const project = (name: string, include: string[], exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include, exclude: ["**/node_modules/**", ...exclude] },
});

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    // Tests get a PATH of their own, and those that need a further tool look for it here.
    provide: { outerPath: process.env.PATH, newGit: process.env.NEW_GIT ?? "git" },
    globalSetup: ["test/support/build.ts"],
    setupFiles: ["test/support/isolate.ts"],
    projects: [
      project("quick", ["test/**/*.test.ts"], ["**/*.slow.test.ts", "test/{clis,github,page,toolchains}/**"]),
      project("clis", ["test/clis/**/*.test.ts"], ["**/*.slow.test.ts"]),
      project("github", ["test/github/**/*.test.ts"]),
      project("page", ["test/page/**/*.test.ts"]),
      project("toolchains", ["test/toolchains/**/*.test.ts"], ["**/*.slow.test.ts"]),
      project("slow", ["test/**/*.slow.test.ts"]),
    ],
  },
});
