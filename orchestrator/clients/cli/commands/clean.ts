import prettyBytes from "pretty-bytes";
import type { Cleaning, Leftover } from "../../../index.js";
import { oneLine, paint, print, printJson } from "../../terminal.js";
import { withProject } from "../invocation.js";
import type { Action } from "../options.js";
import { agrees, canAsk } from "../output/question.js";
import { noticeRows, wrapIndented } from "../output/rows.js";

export const clean: Action = (flags, slot) =>
  withProject(flags, async (project) => {
    let wasAsked = false;
    const ask = (listed: Cleaning): Promise<boolean> => {
      wasAsked = true;
      process.stderr.write(`${listRows(listed, process.stderr).join("\n")}\n\n`);
      return agrees(`Remove ${total(listed)}?`);
    };
    const confirm = flags.yes ? () => true : canAsk() ? ask : undefined;
    const cleaning = await project.clean({ run: flags.run, slot, force: Boolean(flags.force), confirm });
    if (flags.json) printJson(cleaning);
    else {
      const rows = wasAsked && !cleaning.isDone ? [] : listRows(cleaning, process.stdout, wasAsked);
      print(...rows, ...(rows.length > 0 ? [""] : []), lastWord(cleaning, wasAsked));
    }
    return 0;
  });

function listRows(cleaning: Cleaning, stream: NodeJS.WriteStream, onlyNews = false): string[] {
  const { taken, kept, warnings, isDone } = cleaning;
  const width = Math.max(...[...taken, ...kept].map(({ name }) => name.length));
  const row = ({ kind, name, bytes, why, command }: Leftover): string[] => {
    const head = `  ${kind.padEnd(4)} ${oneLine(name).padEnd(width)} ${prettyBytes(bytes).padStart(8)}  `;
    const hint = command ? [paint(stream).dim(`       to take it: ${oneLine(command)}`)] : [];
    return [head + wrapIndented(why, head.length, stream), ...hint];
  };
  const part = (title: string, items: Leftover[]): string[] =>
    items.length > 0 ? [paint(stream).bold(title), ...items.flatMap(row)] : [];
  return [
    ...part(isDone ? "Removed" : "To remove", onlyNews ? [] : taken),
    ...part("Kept", onlyNews ? kept.filter(({ isLate }) => isLate) : kept),
    ...warnings.flatMap((warning) => noticeRows({ level: "warning", ...warning }, stream)),
  ];
}

function lastWord(cleaning: Cleaning, wasAsked: boolean): string {
  if (cleaning.taken.length === 0) return "There is nothing to remove.";
  if (cleaning.isDone) return `Freed ${total(cleaning)}.`;
  return `Nothing was removed.${wasAsked ? "" : ` To free ${total(cleaning)}, add --yes.`}`;
}

function total({ taken }: Cleaning): string {
  return prettyBytes(taken.reduce((sum, { bytes }) => sum + bytes, 0));
}
