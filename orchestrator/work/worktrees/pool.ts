import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { together } from "../../../briefs/common/together.js";
import type { Location } from "../../base/git/locate.js";
import { poolFolder } from "../../base/state-folder.js";
import { POLL_MS, tryLock } from "../../base/storage/lock.js";
import { Slot, slotLockPath } from "./slot.js";
import type { SlotConfig } from "./slot-config.js";

/** A slot serves agents or gates, never both: no gate may depend on what a session left behind. */
export type SlotKind = "agent" | "gate";

/** The repository's slots. This process keeps those that it has used until `close`; other processes take others. */
export class Pool {
  readonly folder: string;
  private readonly idle: Record<SlotKind, Slot[]> = { agent: [], gate: [] };
  private readonly held = new Set<Slot>();

  constructor(
    private readonly slotConfig: SlotConfig,
    all: Location[] = [],
  ) {
    this.folder = poolFolder(slotConfig.repo, all);
  }

  /** Lends a slot: the one at `preferredPath` if that is idle. */
  async use<Result>(kind: SlotKind, work: (slot: Slot) => Promise<Result>, preferredPath?: string): Promise<Result> {
    const idle = this.idle[kind];
    const [warm] = idle.splice(
      idle.findIndex(({ path }) => path === preferredPath),
      1,
    );
    const slot = warm ?? (await this.takeNew(kind));
    try {
      return await work(slot);
    } finally {
      // If `work` failed before its snapshot, the slot is not lent again until its files are saved.
      if (slot.isKept || slot.hasPendingWork) await this.giveBack(slot);
      else idle.push(slot);
    }
  }

  /** Ends what killed controllers left running in any slot, and saves their work. */
  async recover(): Promise<void> {
    for (const folder of this.slotConfig.ledger.slots().keys()) {
      const slot = dirname(folder) === this.folder ? this.lock(folder) : undefined;
      if (slot) await slot.reclaim().finally(() => this.giveBack(slot));
    }
  }

  /** Makes sure that the work meant for this ref is in it, and that no process still works on it. */
  async salvage(ref: string): Promise<{ unsaved: string[]; path: string } | undefined> {
    for (;;) {
      const [folder, { unsaved } = {}] =
        [...this.slotConfig.ledger.slots()].find(([, record]) => (record.tenant ?? record.unsaved)?.ref === ref) ?? [];
      if (unsaved?.ref === ref) return { unsaved: unsaved.paths, path: unsaved.worktree };
      if (!folder || !existsSync(folder)) return undefined;
      const slot = this.lock(folder);
      if (slot) {
        try {
          await slot.endProcesses();
          return { unsaved: (await slot.snapshot())?.unsaved ?? [], path: slot.path };
        } finally {
          await this.giveBack(slot);
        }
      }
      // Another run has just taken the slot, and is saving our work before it uses it.
      await delay(POLL_MS);
    }
  }

  /** Tells the slots in use that delivery has moved a branch, since each has only copies of the user's refs. */
  showBranch(ref: string, commit: string): void {
    for (const slot of this.held) slot.showBranch(ref, commit);
  }

  async close(): Promise<void> {
    await together([...this.held].map((slot) => this.giveBack(slot)));
  }

  private async takeNew(kind: SlotKind): Promise<Slot> {
    for (let number = 1; ; number++) {
      const slot = this.lock(join(this.folder, `${kind}-${number}`));
      if (!slot) continue;
      await slot.reclaim();
      if (!slot.isKept) return slot;
      await this.giveBack(slot);
    }
  }

  private lock(folder: string): Slot | undefined {
    const lock = tryLock(slotLockPath(folder));
    const slot = lock && new Slot(this.slotConfig, folder, lock, this.slotConfig.ledger.slots().get(folder));
    if (slot) this.held.add(slot);
    return slot;
  }

  private async giveBack(slot: Slot): Promise<void> {
    this.held.delete(slot);
    await slot.giveBack();
  }
}
