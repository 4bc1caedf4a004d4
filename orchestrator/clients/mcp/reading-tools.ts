import * as z from "zod";
import { clip } from "../../../briefs/common/text.js";
import { logPath } from "../../app/internal.js";
import type { Decision, Run } from "../../index.js";
import { lineRow } from "./board.js";
import { lineId, runId, tool } from "./chat.js";
import { lineReport } from "./line-report.js";
import { asData, page, paragraphs, row, some } from "./reply.js";

const LONGEST_GOAL = 3_000;
const LONGEST_DECISIONS = 4_000;
const LOG_ENTRIES = 15;
const LOG_BYTES = 8_000;

export const catchUp = tool({
  description:
    "Take over a run: its goal, the decisions on record, the board and the recent log. Call it first in a new or compacted chat.",
  input: { run: runId },
  readOnly: true,
  async call({ run: id }, { project, chat }) {
    const run = await chat.run(project, id);
    chat.ownRun = run.id;
    const { goal } = run.status();
    const decisions = decisionRows(run.decisions());
    const log = run
      .recentLog(LOG_ENTRIES)
      .map(({ at, text }) => `${new Date(at).toISOString().slice(0, 19)}Z ${row(text)}`);
    const others = (await project.runs()).filter((other) => other.id !== run.id);
    return paragraphs(
      asData("The goal", clip(goal, LONGEST_GOAL)),
      goal.length > LONGEST_GOAL && 'It is cut short: inspect "goal".',
      decisions && asData("Words and decisions since", decisions.slice(-LONGEST_DECISIONS)),
      decisions.length > LONGEST_DECISIONS && 'Earlier ones are left out: inspect "decisions".',
      log.length > 0 && asData("Recent log", log.join("\n")),
      others.length > 0 &&
        `Other runs:\n${some(
          others.map((other) => `${other.id}${other.isLive ? " (live)" : ""}`),
          5,
        )}`,
      await chat.board(run),
    );
  },
});

export const status = tool({
  description:
    "The board: how many lines are in each state, those that need attention, delivery, cost, and what to do next.",
  input: { run: runId },
  readOnly: true,
  call: async ({ run }, { project, chat }) => chat.board(await chat.run(project, run)),
});

export const wait = tool({
  description:
    "Wait until the run ends, something new needs attention, or the time is up; then give the board. Use it instead of polling status.",
  input: {
    run: runId,
    seconds: z.number().positive().max(3_600).default(50).describe("Keep it below your own limit for a tool call."),
  },
  readOnly: true,
  async call({ run: id, seconds }, { project, chat, signal }) {
    const run = await chat.run(project, id);
    // Node 20 may collect an `AbortSignal.timeout` that only `AbortSignal.any` refers to.
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), seconds * 1000);
    await chat.waitForNews(run, AbortSignal.any([signal, timeout.signal])).finally(() => clearTimeout(timer));
    return chat.board(run);
  },
});

const TEXTS = {
  line: (run, line) => lineReport(run.show(line)),
  diff: (run, line) => run.diff(line),
  brief: (run, line) => run.show(line).brief ?? "",
  lines: (run) => run.status().lines.map(lineRow).join("\n"),
  goal: (run) => run.status().goal,
  decisions: (run) => decisionRows(run.decisions()),
} satisfies Record<string, (run: Run, line: string | undefined) => string | Promise<string>>;

export const inspect = tool({
  description:
    "Read one thing, a page at a time. line: its question, findings, evidence and history. diff: a line's change, or the whole run's. log: the end of a line's session log. brief: what its builder was told. lines, goal, decisions: in full.",
  input: {
    what: z.enum(["line", "diff", "log", "brief", "lines", "goal", "decisions"]),
    line: lineId,
    offset: z.int().nonnegative().optional().describe("Where to go on from, as the last page said."),
    run: runId,
  },
  readOnly: true,
  async call({ what, line, offset, run: id }, { project, chat }) {
    const run = await chat.run(project, id);
    if (what !== "log") return page(`The ${what}`, await TEXTS[what](run, line), offset);
    const { text, skipped, end } = run.logTail(line, { bytes: LOG_BYTES, from: offset });
    return paragraphs(
      skipped > 0 && `${skipped} earlier bytes are only in ${logPath(run, line)}`,
      text ? asData("The log", text) : "Nothing new is in the log.",
      `For what comes after, ask again with offset ${end}.`,
    );
  },
});

function decisionRows(decisions: Decision[]): string {
  return decisions.map(({ by, text }) => `${by}: ${text.replaceAll("\n", "\n  ")}`).join("\n");
}
