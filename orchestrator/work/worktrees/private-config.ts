import { configText, type GitSetting, type ListedGitSetting } from "../../base/git/config-file.js";

/** Slots are whole checkouts with a plain index, whatever the user's own checkout is like. */
export const WHOLE_CHECKOUT: GitSetting[] = [
  "core.sparseCheckout",
  "index.sparse",
  "core.splitIndex",
  "core.untrackedCache",
].map((key) => ({ key, value: "false" }));

/** Git must start no background process in a slot's git folder, which the next checkout empties. */
const NO_BACKGROUND_WORK: GitSetting[] = [
  { key: "core.fsmonitor", value: "false" },
  { key: "gc.auto", value: "0" },
  { key: "maintenance.auto", value: "false" },
];

/** These describe the user's own git folder, or lead into it. */
const NOT_COPIED = /^(core\.(worktree|bare|repositoryformatversion|hookspath)$|extensions\.)/;
/** These describe the objects, which a slot reads too. */
const OBJECT_EXTENSIONS = /^extensions\.(objectformat|partialclone)$/;
/** An `includeIf` often chooses these by the checkout's path, which a slot's does not match. */
const IDENTITY = /^((user|author|committer|commit|tag|gpg)\.|core\.sshcommand$)/;

export type ConfigScope = "system" | "global" | "local";

/** The text of a slot's own config files: the user's settings as their checkout sees them, less what leads back there. */
export function privateConfig(
  users: ListedGitSetting[],
  disk: GitSetting[],
  hooks: string,
): Record<ConfigScope, string> {
  const inScope = (...scopes: string[]): GitSetting[] => users.filter(({ scope }) => scopes.includes(scope));
  const copied = (settings: GitSetting[]): GitSetting[] => settings.filter(({ key }) => !NOT_COPIED.test(key));
  const [machines, repositorys] = [inScope("system", "global"), inScope("local", "worktree")];
  const extensions = repositorys.filter(({ key }) => OBJECT_EXTENSIONS.test(key));
  // Some installers refuse to work where `core.hooksPath` is set, so it is set only to overrule a machine-wide one.
  const ownHooks = machines.some(({ key }) => key === "core.hookspath")
    ? [{ key: "core.hooksPath", value: hooks }]
    : [];
  return {
    system: configText(copied(inScope("system"))),
    global: configText(copied(inScope("global"))),
    local: configText([
      { key: "core.repositoryFormatVersion", value: extensions.length > 0 ? "1" : "0" },
      { key: "core.bare", value: "false" },
      ...extensions,
      ...machines.filter(({ key }) => IDENTITY.test(key)),
      ...copied(repositorys),
      ...ownHooks,
      ...WHOLE_CHECKOUT,
      ...NO_BACKGROUND_WORK,
      ...disk,
    ]),
  };
}
