/** A process id is reused, so it names a process only together with the start time. */
export interface Identity {
  pid: number;
  started: string;
}

export interface LiveProcess extends Identity {
  parent: number;
  /** Its session, or its process group where the system does not show sessions. */
  group: number;
  /** It shows by itself that it is the launch's, as a rule by the mark in its environment. */
  marked: boolean;
}

export interface Search {
  /** Unset for a child that is known only by its group. */
  mark?: string;
  /** Where the launch was started. */
  cwd?: string;
  /** The launch's first process: nothing older can belong to it. */
  wrapper?: Identity | undefined;
  /** What `epoch()` said before the launch. */
  epoch: string;
}

/** How one kind of system shows its processes. */
export interface ProcessTable {
  /** Shell code that prints who the running shell is. */
  printSelf: string;
  /** Reads what `printSelf` printed. Undefined when that is incomplete, or from before a reboot. */
  parseSelf(printed: string, epoch: string): Identity | undefined;
  epoch(): string;
  /** At least every live process that may belong to the launch, and none of the caller's own group. */
  list(search: Search): Promise<LiveProcess[]>;
  /** A number that changes whenever a process of this group does any work. */
  workOf(group: number): Promise<number>;
}
