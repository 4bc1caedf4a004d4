import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Step } from "./steps.js";

export interface JournalLocation {
  /** Outside the working files. `FILE.work` holds the old and new files while a delivery is under way. */
  file: string;
  /** Pins the old and new contents. */
  ref: string;
}

interface Contents {
  target: string;
  /** The work folder's name. */
  id: string;
  steps: Step[];
}

/** While `writing`, the steps before `at` are done and that one may be. While `undoing`, those before it are to undo. */
export interface Progress {
  phase: "writing" | "undoing" | "done";
  at: number;
}

/** The first line is overwritten in place, which works on a full disk and cannot be torn by a kill. */
const progressLine = ({ phase, at }: Progress): string => `${`${phase} ${at}`.padEnd(24)}\n`;
const workRoot = ({ file }: JournalLocation): string => `${file}.work`;

export const stagedIn = (workFolder: string): string => join(workFolder, "new");

/** Each delivery gets a new folder, because a git that outlived a killed delivery may still write to the previous one. */
export function newWorkFolder(location: JournalLocation): string {
  mkdirSync(workRoot(location), { recursive: true });
  return mkdtempSync(`${workRoot(location)}/`);
}

export function forgetJournal(location: JournalLocation): void {
  rmSync(location.file, { force: true });
  removeWork(location);
}

function removeWork(location: JournalLocation): void {
  rmSync(workRoot(location), { recursive: true, force: true, maxRetries: 5 });
}

/** What a delivery is to do to the disk and how far it got. It is written before the first file changes. */
export class Journal {
  readonly target: string;
  readonly steps: Step[];
  readonly folder: string;
  /** What a file is called until it is renamed into place. */
  readonly temporaryName: string;

  private constructor(
    private readonly location: JournalLocation,
    { target, id, steps }: Contents,
    public progress: Progress,
  ) {
    this.target = target;
    this.steps = steps;
    this.folder = join(workRoot(location), id);
    this.temporaryName = `.autobuild-${id}.tmp`;
  }

  static begin(
    location: JournalLocation,
    { target, folder, steps }: Pick<Journal, "target" | "folder" | "steps">,
  ): Journal {
    const contents = { target, id: basename(folder), steps };
    const progress: Progress = { phase: "writing", at: 0 };
    const draft = join(folder, "journal");
    writeFileSync(draft, progressLine(progress) + JSON.stringify(contents), { flush: true });
    renameSync(draft, location.file);
    return new Journal(location, contents, progress);
  }

  static read(location: JournalLocation): Journal | undefined {
    if (!existsSync(location.file)) return undefined;
    const [line = "", json = ""] = readFileSync(location.file, "utf8").split("\n");
    const [phase, at] = line.split(" ");
    return new Journal(location, JSON.parse(json) as Contents, { phase: phase as Progress["phase"], at: Number(at) });
  }

  get isUnfinished(): boolean {
    return this.progress.phase !== "done";
  }

  record(progress: Progress): void {
    writeFileSync(this.location.file, progressLine(progress), { flag: "r+" });
    this.progress = progress;
  }

  finish(): void {
    this.record({ phase: "done", at: this.steps.length });
    removeWork(this.location);
  }
}
