import { UserError } from "../../../index.js";
import { reportMarkdown } from "../../../views/report-markdown.js";
import { print, printJson } from "../../terminal.js";
import { withRun } from "../invocation.js";
import type { Action } from "../options.js";
import { runReportRows } from "../output/run-report.js";

export const report: Action = (flags) => {
  if (flags.json && flags.markdown)
    throw new UserError({ code: "usage", problem: "--markdown does not go with --json.", fix: "Choose one." });
  return withRun(flags, false, async (run) => {
    const [data, all] = [await run.report(), Boolean(flags.all)];
    if (flags.json) printJson(data);
    else if (flags.markdown) process.stdout.write(reportMarkdown(data, { all }));
    else print(...runReportRows(data, all));
    return 0;
  });
};
