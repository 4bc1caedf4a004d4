import { basename, join } from "node:path";
import type { GateFailure } from "../../../briefs/roles/setbacks.js";
import type { PendingWork } from "../../base/ledger/slot-record.js";
import { shortHash } from "../../base/state-folder.js";
import type { Slot } from "./slot.js";
import type { Neighbour, SlotConfig } from "./slot-config.js";

/** The name under which the ledger has a sibling's record. */
export function siblingFolder(slotFolder: string, path: string): string {
  return join(`${slotFolder}.d`, `beside-${shortHash(path)}`);
}

/** The slot that a record's checkout lies in, if it is a sibling's. */
export function parentSlotOf(folder: string): string | undefined {
  return /^(.*)\.d\/beside-\w+$/.exec(folder)?.[1];
}

/** The run's other repositories, checked out beside a slot's own so that paths such as `../lib` resolve. */
export class Siblings {
  private readonly slots = new Map<string, { slot: Slot; tip: string; slotConfig: SlotConfig }>();

  constructor(
    private readonly folder: string,
    private readonly neighbours: () => Neighbour[],
    private readonly open: (slotConfig: SlotConfig, path: string) => Slot,
  ) {}

  get all(): Slot[] {
    return [...this.slots.values()].map(({ slot }) => slot);
  }

  /** Opens each, and deals with what a killed holder left in it. */
  async reclaim(): Promise<void> {
    for (const { slotConfig, tip } of this.neighbours()) {
      const name = basename(slotConfig.repo.root);
      const known = this.slots.get(name)?.slot;
      const slot = known ?? this.open(slotConfig, join(this.folder, name));
      this.slots.set(name, { slot, tip, slotConfig });
      if (!known) await slot.reclaim();
    }
  }

  /** `beside` has, by a repository's folder name, the commit to take in place of its tip. */
  async checkOut(beside: Record<string, string>): Promise<void> {
    await this.reclaim();
    for (const [name, sibling] of this.slots) {
      if (Object.hasOwn(beside, name)) sibling.tip = beside[name] as string;
      await sibling.slot.checkOut(sibling.tip);
    }
  }

  async setUp(signal?: AbortSignal): Promise<GateFailure | undefined> {
    for (const [name, { slot, tip }] of this.slots) {
      const failure = await slot.setUp(tip, signal);
      if (failure) return { ...failure, output: `In ../${name}:\n${failure.output}` };
    }
    return undefined;
  }

  async withSetupEdits(): Promise<void> {
    for (const { slot, tip } of this.slots.values()) await slot.withSetupEdits(tip);
  }

  /** What a session writes in them is saved too, each in a ref of the same name in its own repository. */
  expectWork({ ref }: PendingWork): void {
    for (const { slot, tip } of this.slots.values()) slot.expectWork({ ref: `${ref}-beside`, baseline: tip });
  }

  /** The paths that a session changed in them, as seen from the slot's own worktree. */
  async snapshot(): Promise<string[]> {
    const changed: string[] = [];
    for (const [name, { slot, tip, slotConfig }] of this.slots) {
      const saved = await slot.snapshot();
      for (const { path } of saved ? await slotConfig.repo.changes(tip, saved.commit) : [])
        changed.push(`../${name}/${path}`);
    }
    return changed;
  }

  async giveBack(): Promise<void> {
    for (const { slot } of this.slots.values()) await slot.giveBack();
  }
}
