export const READ_ONLY_GIT = [
  "diff",
  "show",
  "log",
  "status",
  "blame",
  "ls-files",
  "ls-tree",
  "rev-parse",
  "merge-base",
].map((command) => `git ${command}`);

/** Programs that only read, which agents use to look around and to filter output. */
export const READ_ONLY_PROGRAMS = ["pwd", "ls", "head", "tail", "wc", "grep"];
