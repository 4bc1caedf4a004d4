import cliTruncate from "cli-truncate";
import { createLogUpdate } from "log-update";
import { isAtWork } from "../../../../machines/line.js";
import { duration } from "../../../base/format.js";
import type { LineState, RunEvent, RunStatus } from "../../../index.js";
import { dollars } from "../../../views/cost.js";
import { oneLine, paint } from "../../terminal.js";
import { tally } from "./board.js";

const FRAME_MS = 120;
const IDLE_FRAMES = 8;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const BAR_WIDTH = 16;

interface Row {
  state: LineState;
  step: string;
  since: number;
  activity: string;
}

/** The part of the screen that is redrawn: each line that is under way and, for a fleet, how far the run has come. */
export class LiveBoard {
  private readonly rows = new Map<string, Row>();
  private readonly draw: ReturnType<typeof createLogUpdate>;
  private readonly timer = setInterval(() => this.render(), FRAME_MS);
  private readonly startedAt = Date.now();
  private spent = 0;
  private frame = 0;
  private isStale = true;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly readStatus: () => RunStatus,
    private readonly label: (line: string, step: string) => string,
  ) {
    // The cursor stays visible, since a killed process could not show it again.
    this.draw = createLogUpdate(stream, { showCursor: true });
    this.load();
  }

  note(event: RunEvent): void {
    if (event.type === "started") this.load();
    if (event.type === "spent") this.spent += event.usage.costUsd ?? 0;
    if (event.type === "activity") {
      const row = this.rows.get(event.line);
      if (row) row.activity = oneLine(event.text.slice(0, 400));
    }
    if (event.type !== "line") return;
    const { line, state, role, attempt, at } = event;
    const isSession = state === "spawned" || state === "build";
    const since = isSession ? (this.rows.get(line)?.since ?? at) : at;
    this.rows.set(line, {
      state,
      step: isSession ? `${role} ${attempt}` : state,
      since,
      activity: state === "brief" ? "preparing the worktree" : "",
    });
  }

  /** Prints rows that stay. */
  above(rows: string[]): void {
    this.draw.clear();
    this.stream.write(`${rows.join("\n")}\n`);
  }

  end(): void {
    clearInterval(this.timer);
    this.draw.clear();
    this.draw.done();
  }

  private load(): void {
    const { lines, cost } = this.readStatus();
    for (const { id, state } of lines) this.rows.set(id, { state, step: state, since: Date.now(), activity: "" });
    this.spent = (cost.usd ?? 0) + cost.subscriptionUsd;
  }

  private render(): void {
    const { cyan, dim } = paint(this.stream);
    const spinner = cyan(SPINNER[this.frame++ % SPINNER.length]);
    const active = [...this.rows].filter(([, row]) => isAtWork(row));
    // While the run only waits, just its clock changes, so the board is redrawn less often.
    if (active.length === 0 && this.frame % IDLE_FRAMES !== 0 && !this.isStale) return;
    this.isStale = active.length > 0;
    const room = Math.max(1, (this.stream.rows || 24) - 5);
    const shown = active.slice(0, room).map(([id, { step, since, activity }]) => {
      const elapsed = duration(Math.max(1, Math.round((Date.now() - since) / 1000)) * 1000);
      return `  ${spinner} ${this.label(id, step)} ${elapsed.padStart(7)}  ${dim(activity)}`;
    });
    if (active.length > room) shown.push(dim(`    and ${active.length - room} more`));
    if (this.rows.size > 1) shown.push("", ...this.footer());
    if (shown.length === 0) this.draw.clear();
    else this.draw(shown.map((row) => cliTruncate(row, (this.stream.columns || 80) - 1)).join("\n"));
  }

  private footer(): string[] {
    const { dim, green } = paint(this.stream);
    const states = [...this.rows.values()].map(({ state }) => state);
    const merged = states.filter((state) => state === "merged").length;
    const filled = Math.floor((BAR_WIDTH * merged) / states.length);
    const bar = green("━".repeat(filled)) + dim("─".repeat(BAR_WIDTH - filled));
    const elapsed = duration(Math.max(1, Math.round((Date.now() - this.startedAt) / 1000)) * 1000);
    const facts = [`${merged}/${states.length}`, elapsed, ...(this.spent > 0 ? [dollars(this.spent)] : [])];
    return [`  ${bar} ${facts.join(" · ")}  ${dim(tally(states.filter((state) => state !== "merged")))}`];
  }
}
