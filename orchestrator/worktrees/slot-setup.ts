import { copyFileSync, existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import picomatch from "picomatch";
import type { GateFailure } from "../../briefs/setbacks.js";
import { detectSetup } from "../detection/detect.js";
import { MANIFESTS } from "../detection/toolchains.js";
import { isWithin } from "../git/paths.js";
import type { CommandOptions, Furnishing } from "./furnishing.js";
import { removeAll } from "./remove.js";
import type { SlotFiles } from "./slot-files.js";
import type { SlotMemory } from "./slot-memory.js";

const isManifest = picomatch(MANIFESTS, { basename: true, dot: true });

/** A slot's setup and teardown, and what setup has left there. */
export class SlotSetup {
  constructor(
    private readonly furnishing: Furnishing,
    private readonly memory: SlotMemory,
    private readonly files: SlotFiles,
    private readonly run: (command: string, options?: CommandOptions) => Promise<GateFailure | undefined>,
  ) {}

  /** Runs setup on the tree that is checked out, unless the last one still holds for it. */
  async ensure(tree: string, signal?: AbortSignal): Promise<GateFailure | undefined> {
    const { repo, settings } = this.furnishing;
    const { memory, files } = this;
    const { teardown, setup, installed } = memory.record;
    if (String(settings.teardown) !== String(teardown)) memory.save({ teardown: settings.teardown });
    const commands = settings.detectsSetup ? detectSetup(files.path) : settings.setup.map(({ run }) => run);
    const isCurrent = String(setup?.commands) === String(commands) && (await this.holdsFor(tree));
    if (isCurrent || (commands.length === 0 && installed.length === 0)) return undefined;

    // What an earlier setup installed would hide a dependency that this tree no longer declares.
    removeAll(files.path, installed);
    // Some of it, such as a lockfile, may have been committed since.
    if ((await repo.pathsIn(tree, installed)).length > 0) await files.restore(tree);
    memory.save({ setup: undefined, installed: [] });
    // Installers such as husky write to the git config, which all worktrees share.
    const env = { HUSKY: "0", GIT_CONFIG: join(dirname(files.index), "config") };
    copyFileSync(join(repo.commonDir, "config"), env.GIT_CONFIG);
    for (const command of commands) {
      const failure = await this.run(command, { env, signal });
      if (failure) return { ...failure, isSetup: true };
    }
    await this.noteInstalled(commands, tree);
    return undefined;
  }

  /** Whether what setup installed is still there, and was made from the manifests that this tree has. */
  async holdsFor(tree: string): Promise<boolean> {
    const { repo } = this.furnishing;
    const { setup, installed, links } = this.memory.record;
    const isIntact = (path: string): boolean =>
      lstatSync(join(this.files.path, path), { throwIfNoEntry: false })?.isSymbolicLink() === links.includes(path);
    if (!setup || !installed.every(isIntact) || !(await repo.resolve(setup.tree))) return false;
    const made = new Set(installed);
    const changes = await repo.changes(setup.tree, tree);
    if (changes.some(({ path }) => isManifest(path) || isWithin(path, made))) return false;
    // The next comparison then starts from here, and costs only what changed since.
    this.memory.record.setup = { ...setup, tree };
    return true;
  }

  async tearDown(): Promise<void> {
    const { path } = this.files;
    const { teardown } = this.memory.record;
    if (teardown.length === 0) return;
    for (const command of existsSync(path) ? teardown : []) {
      const failure = await this.run(command);
      if (failure) this.furnishing.warn(`Teardown failed in ${path}: ${command}`, failure.output);
    }
    // Whatever setup started is gone now.
    this.memory.save({ teardown: [], setup: undefined, isTidy: false });
  }

  private async noteInstalled(commands: string[], tree: string): Promise<void> {
    const { memory, files } = this;
    const { changed, untracked, nested, ignored } = await files.scan();
    if (changed.length > 0) await files.restore(tree);
    const others = new Set([...memory.record.copied, ...memory.record.caches]);
    const installed = [...untracked, ...nested, ...ignored].filter((path) => !isWithin(path, others));
    const links = installed.filter((path) => lstatSync(join(files.path, path)).isSymbolicLink());
    memory.save({ installed, links, setup: { commands, tree, folders: await files.untrackedFolders() } });
  }
}
