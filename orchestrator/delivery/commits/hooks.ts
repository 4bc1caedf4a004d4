// The user's hooks run in a slot, on the files that are being delivered, and never in the user's checkout.
import {
  accessSync,
  constants,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { quote } from "shell-quote";
import type { GateFailure } from "../../../briefs/setbacks.js";
import type { Workshop } from "../../controller/workshop.js";
import { whilePinned } from "../../gates/while-pinned.js";
import type { Slot } from "../../worktrees/slot.js";
import { type Customs, customsOf } from "./destination.js";

export type HookName = "pre-commit" | "prepare-commit-msg" | "commit-msg" | "post-commit" | "pre-push";

/** What a hook finds: HEAD on the branch `ref` at `head`, and `tree` staged. */
export interface HookView {
  ref: string;
  head: string;
  tree: string;
  /** For a signer, which needs no setup. */
  isBare?: boolean;
}

export function hasHook({ hooksPath, configuredHooks }: Customs, name: HookName): boolean {
  return configuredHooks.includes(name) || isProgram(join(hooksPath, name));
}

/** Lends a gate slot that shows a `view`, in which to run hooks or to sign. */
export async function withHookSlot<Result>(
  shop: Workshop,
  view: HookView,
  signal: AbortSignal,
  work: (slot: HookSlot) => Promise<Result>,
): Promise<Result> {
  const customs = await customsOf(shop.repo);
  const inTurn = async (lent: Slot): Promise<Result> => {
    const slot = new HookSlot(lent, shop.repo.root, customs, signal);
    await slot.checkOut(view);
    return work(slot);
  };
  return whilePinned(shop, [view.head, view.tree], () => shop.gates.inSlot(inTurn, signal));
}

export class HookSlot {
  constructor(
    private readonly slot: Slot,
    private readonly checkout: string,
    private readonly customs: Customs,
    private readonly signal: AbortSignal,
  ) {}

  get gitFolder(): string {
    return this.slot.files.privateGit.folder;
  }

  async checkOut({ ref, head, tree, isBare }: HookView): Promise<void> {
    await this.slot.checkOut(head, tree);
    // Hooks are usually the project's own tools. If setup fails, the hook says what it lacks.
    if (!isBare) await this.slot.setUp(tree, this.signal);
    if (ref !== "HEAD") this.slot.putOnBranch(ref, head);
    if (!isBare) this.installHooks();
  }

  stagedTree(head: string): Promise<string> {
    return this.slot.stagedTree(head);
  }

  exportCommit(commit: string): Promise<void> {
    return this.slot.exportCommit(commit);
  }

  /** Resolves to how the hook refused, if there is one and it did. `input` is a file for its stdin. */
  async runHook(name: HookName, args: string[] = [], input?: string): Promise<GateFailure | undefined> {
    if (!hasHook(this.customs, name)) return undefined;
    const hooks = join(this.gitFolder, "hooks");
    // git 2.39 cannot feed a hook. One that is new enough to take hooks from its config can.
    if (input && !this.customs.configuredHooks.includes(name))
      return this.run(`${quote([join(hooks, name), ...args])} <${quote([input])}`);
    const options = ["--ignore-missing", ...(input ? ["--to-stdin", input] : [])];
    // git gives the hook a GIT_DIR, and would otherwise take whichever folder the hook goes to for the top of the files.
    const nameFiles = quote(["git", "config", "core.worktree", this.slot.path]);
    const hook = quote(["git", "-c", `core.hooksPath=${hooks}`, "hook", "run", ...options, name, "--", ...args]);
    return this.run(`${nameFiles} && ${hook}`);
  }

  /** Runs a shell command as the user, with the variables that `git commit` gives a hook. */
  run(command: string, timeoutMs?: number): Promise<GateFailure | undefined> {
    const env = {
      CI: "",
      GIT_EDITOR: ":",
      // Each push uploads its LFS content itself, with credentials that a slot may lack.
      GIT_LFS_SKIP_PUSH: "1",
      ...identityOf(this.customs),
    };
    return this.slot.run(command, { env, signal: this.signal, ...(timeoutMs && { timeoutMs }) });
  }

  /** Each hook is started from its own place, where it finds its helpers. One that reinstalls itself replaces only a stub. */
  private installHooks(): void {
    const [theirs, ours] = [this.customs.hooksPath, join(this.gitFolder, "hooks")];
    rmSync(ours, { recursive: true, force: true });
    mkdirSync(ours);
    for (const name of statSync(theirs, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(theirs) : []) {
      const path = join(theirs, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (isProgram(path))
        writeFileSync(join(ours, name), `#!/bin/sh\nexec ${quote([this.twinOf(path) ?? path])} "$@"\n`, {
          mode: 0o755,
        });
      else if (stats?.isDirectory()) symlinkSync(path, join(ours, name));
      // A hook may ask git where the hooks are, and read a helper or a list from there.
      else if (stats?.isFile()) copyFileSync(path, join(ours, name));
    }
  }

  /** The slot's own copy of a tracked hook, unless the work has changed it. A hook may find the project by its own path. */
  private twinOf(hook: string): string | undefined {
    const twin = join(this.slot.path, relative(this.checkout, hook));
    const isInSlot = twin.startsWith(`${this.slot.path}/`) && isProgram(twin);
    return isInSlot && readFileSync(twin).equals(readFileSync(hook)) ? twin : undefined;
  }
}

/** The checkout's own identity, which may come from a config that belongs to that worktree alone. */
function identityOf({ author, committer }: Customs): Record<string, string> {
  return Object.fromEntries(
    Object.entries({ AUTHOR: author, COMMITTER: committer }).flatMap(([role, identity]) => {
      const [, name = "", email = ""] = /^(.*) <(.*)>$/.exec(identity) ?? [];
      return [
        [`GIT_${role}_NAME`, name],
        [`GIT_${role}_EMAIL`, email],
      ];
    }),
  );
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
