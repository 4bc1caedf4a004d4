import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asText } from "../base/format.js";
import type { RunEvent } from "../base/ledger/records.js";
import type { RunLedger } from "../base/ledger/run-ledger.js";
import { describeCost } from "./cost.js";
import { describeEvent } from "./run-log.js";
import { type RunStatus, readStatus } from "./status.js";

/** `board.md` and `log.md`, for people. They are written from the ledger, and never read. */
export class BoardFiles {
  private written = 0;

  constructor(private readonly ledger: RunLedger) {}

  write(live: boolean): void {
    const { ledger } = this;
    let events = ledger.eventsAfter(this.written);
    if (live && events.length === 0) return;
    const log = join(ledger.folder, "log.md");
    if (this.written === 0) writeFileSync(log, `# Log of ${ledger.id}\n\n`);
    for (; events.length > 0; events = ledger.eventsAfter(this.written)) {
      appendFileSync(log, events.map(({ event }) => logEntry(event)).join(""));
      this.written = events.at(-1)?.id ?? 0;
    }
    writeFileSync(join(ledger.folder, "board.md"), board(readStatus(ledger, live)));
  }
}

function board({ run, goal, lines, cost, next }: RunStatus): string {
  const rows = lines.map(
    ({ id, title, state, attempts, reason }) =>
      `| ${[id, title, state, String(attempts), reason ?? ""].map(asText).join(" | ")} |`,
  );
  return [
    `# ${run}\n\n${asText(goal)}\n\nCost: ${asText(describeCost(cost))}\n`,
    "| Line | Title | State | Attempts | Why |\n|---|---|---|---|---|",
    ...rows,
    ...next.map(({ command, why }) => `\n    ${command}  # ${why}`),
    "",
  ].join("\n");
}

function logEntry(event: RunEvent): string {
  const text = describeEvent(event);
  return text ? `- ${new Date(event.at).toISOString()} ${asText(text)}\n` : "";
}
