import { dirname } from "node:path";
import { describe, inject } from "vitest";
import { testPins } from "../orchestrator/git/pin-stories.js";
import { tempRepo } from "../support/temp-repo.js";

process.env.PATH = `${dirname(inject("newGit"))}:${process.env.PATH}`;

describe.each(["files", "reftable"])("with a recent git, and refs stored as %s", (format) => {
  testPins(() => {
    process.env.GIT_DEFAULT_REF_FORMAT = format;
    return tempRepo();
  });
});
