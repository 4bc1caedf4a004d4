import { listSome } from "../../../briefs/common/text.js";
import type { GateFailure } from "../../../briefs/roles/setbacks.js";
import { greensNeeded } from "../../../machines/greens-needed.js";
import type { RunState } from "../../base/ledger/run-state.js";
import type { Slot } from "../../work/worktrees/slot.js";
import type { Check } from "./gates.js";

/** What a run's trials have learnt about its gates. */
export class GateHabits {
  /** They rewrite tracked files, and the user has been told. */
  readonly rewriters = new Set<string>();
  /** They may need what the gates before them leave in the checkout. */
  readonly dependent = new Set<string>();
}

interface Red {
  failure: GateFailure;
  /** The gates before it that had not run in that checkout. */
  skipped: string[];
}

/** One tree's gates in one slot, with the repeats that a red one calls for. */
export class Trial {
  private readonly commands: string[];
  /** Greens in a row, by command. */
  private readonly greens = new Map<string, number>();
  private readonly reds = new Map<string, Red>();
  /** Gates that were seen to leave no file behind, so that a later one can be repeated without them. */
  private readonly traceless = new Set<string>();
  /** What has run in the checkout as it now is. */
  private ran: string[] | undefined;
  /** The tree as setup left it, which may have rebuilt tracked files. */
  private setUpTree = "";

  /** `key` is what passes on this tree are stored under. */
  constructor(
    private readonly run: RunState,
    private readonly habits: GateHabits,
    private readonly slot: Slot,
    private readonly check: Check,
    private readonly key: string,
  ) {
    this.commands = check.gates.map((gate) => gate.run);
  }

  /** Runs the gates that have not passed yet. Each round starts from a clean checkout, and a second red is final. */
  async judge(pending: string[]): Promise<GateFailure | undefined> {
    const open = new Set(pending);
    while (open.size > 0) {
      const isRepeat = this.ran !== undefined;
      const failure = (await this.prepare()) ?? (await this.runRound(open, isRepeat));
      if (!failure) continue;
      const isFinal = this.reds.has(failure.command);
      const isIntermittent = !failure.isSetup && isFinal && this.greens.has(failure.command);
      this.noteRed(failure, isIntermittent);
      if (isFinal) return isIntermittent ? { ...failure, isIntermittent } : failure;
      if (!failure.isSetup) open.add(failure.command);
    }
    for (const [command, red] of this.reds) if (!red.failure.isSetup) await this.notePassAfterRed(command, red);
    return undefined;
  }

  private async prepare(): Promise<GateFailure | undefined> {
    const { slot, check, ran = [] } = this;
    this.say("preparing a clean checkout");
    const mayBeNeeded = ran.some((command) => !this.traceless.has(command) && command !== this.commands.at(-1));
    const left = mayBeNeeded ? await this.looseFiles() : undefined;
    this.ran = [];
    await slot.checkOut(check.commit, check.commit, check.beside);
    const failure = await slot.setUp(check.commit, check.signal);
    if (failure) return failure;
    this.setUpTree = await slot.withSetupEdits(check.commit);
    if (!left) return undefined;
    const fresh = new Set(await this.looseFiles());
    if (left.every((path) => fresh.has(path))) for (const command of ran) this.traceless.add(command);
    return undefined;
  }

  private async runRound(open: Set<string>, isRepeat: boolean): Promise<GateFailure | undefined> {
    const last = this.commands.findLastIndex(
      (command) => open.has(command) && (isRepeat || this.habits.dependent.has(command)),
    );
    const isCalledFor = (command: string, at: number): boolean =>
      open.has(command) || (at < last && !this.traceless.has(command));
    for (const command of this.commands.filter(isCalledFor)) {
      const failure = await this.runGate(command);
      if (failure) return failure;
      const greens = (this.greens.get(command) ?? 0) + 1;
      this.greens.set(command, greens);
      if (open.has(command) && greens >= this.greensNeeded(command)) {
        open.delete(command);
        if (!this.reds.has(command)) this.run.ledger.addPass(this.key, command, false);
      }
    }
    return undefined;
  }

  private async runGate(command: string): Promise<GateFailure | undefined> {
    const { slot, check, habits } = this;
    this.say(command);
    this.ran?.push(command);
    const failure = await slot.run(command, { signal: check.signal });
    if (failure) return failure;
    // The next gate must see the tree that merges, not what a formatter or a generator has made of it.
    const edited = await slot.files.revertEdits(this.setUpTree);
    if (edited.length > 0 && !habits.rewriters.has(command)) {
      habits.rewriters.add(command);
      this.run.warn("gate-rewrites", `${command} rewrites ${listSome(edited)}. That is undone, and does not merge.`);
    }
    return undefined;
  }

  private greensNeeded(command: string): number {
    const { stage, lines = [] } = this.check;
    // No change rests on the verdict about a baseline.
    return stage === "baseline" ? 1 : greensNeeded(this.run.ledger.failures(command), this.key, lines);
  }

  private noteRed(failure: GateFailure, isIntermittent: boolean): void {
    const { command, isSetup } = failure;
    const earlier = this.commands.slice(0, Math.max(0, this.commands.indexOf(command)));
    this.reds.set(command, { failure, skipped: earlier.filter((other) => !this.ran?.includes(other)) });
    this.greens.delete(command);
    if (isSetup) return;
    const { ledger } = this.run;
    ledger.addFailure(command, { tree: this.key, lines: this.check.lines ?? [], isIntermittent });
    // That the tip once passed is how an outage is told from a base that was always red.
    if (this.check.stage !== "baseline") ledger.forgetPass(this.key, command);
  }

  /** For a gate that was red at first. Where earlier gates were left out then, it may only have lacked their files. */
  private async notePassAfterRed(command: string, { failure, skipped }: Red): Promise<void> {
    const mayDepend = skipped.some((other) => !this.traceless.has(other));
    const isFlaky = !mayDepend || (await this.passesWithout(command, skipped));
    this.run.ledger.addPass(this.key, command, isFlaky);
    if (isFlaky)
      this.run.warn("flaky-gate", `Flaky: ${command} failed, then passed on the same files.`, {
        about: command,
        output: failure.output,
      });
    else this.habits.dependent.add(command);
  }

  private async passesWithout(command: string, skipped: string[]): Promise<boolean> {
    const upToIt = this.commands.slice(0, this.commands.indexOf(command) + 1);
    let failure = await this.prepare();
    for (const each of upToIt.filter((other) => !skipped.includes(other))) failure ??= await this.runGate(each);
    return !failure;
  }

  private async looseFiles(): Promise<string[]> {
    const { untracked, nested, ignored } = await this.slot.files.scan();
    return [...untracked, ...nested, ...ignored, ...(await this.slot.files.untrackedFolders())];
  }

  private say(text: string): void {
    for (const id of this.check.lines ?? []) this.run.activity(id, text);
  }
}
