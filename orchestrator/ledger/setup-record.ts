/** What setup, `copy` and `keep` have left in a slot. */
export interface SetupRecord {
  /** What setup last ran, a tree with the manifests that it saw, and the folders that it left, which may be empty. */
  setup?: { commands: string[]; tree: string; folders: string[] } | undefined;
  /** What setup created. */
  installed: string[];
  /** Those of them that setup itself made as symlinks. */
  links: string[];
  copied: string[];
  /** What `keep` spared. */
  caches: string[];
  /** To run before the slot is given back. */
  teardown: string[];
}
