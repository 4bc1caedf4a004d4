import type { Repository } from "./repository.js";
import { splitNul } from "./run-git.js";

/** The git settings that say how a tree appears on the user's disk. */
export interface CheckoutConfig {
  fileMode: boolean;
  symlinks: boolean;
  ignoreCase: boolean;
  /** Commands by key, such as `filter.lfs.smudge`. */
  filters: Map<string, string>;
}

const KEYS = "^(core\\.(filemode|symlinks|ignorecase)|filter\\..*\\.(clean|smudge|process))$";

export async function readCheckoutConfig(repo: Repository): Promise<CheckoutConfig> {
  const { stdout } = await repo.git(["config", "-z", "--type=bool-or-str", "--get-regexp", KEYS], { allow: [1] });
  const values = new Map(
    splitNul(stdout).map((record) => {
      const [key = "", ...lines] = record.split("\n");
      return [key, lines.join("\n")];
    }),
  );
  return {
    fileMode: values.get("core.filemode") !== "false",
    symlinks: values.get("core.symlinks") !== "false",
    ignoreCase: values.get("core.ignorecase") === "true",
    // An empty command, which turns a filter off, reads as "false".
    filters: new Map([...values].filter(([key, command]) => key.startsWith("filter.") && command !== "false")),
  };
}
