import { plural } from "../../../../briefs/common/text.js";
import { type Checkup, type Diagnosis, Project } from "../../../index.js";
import { paint, print, printJson } from "../../terminal.js";
import type { Action } from "../options.js";
import { sign, wrapIndented } from "../output/rows.js";

const TONES = { ok: "good", warning: "attention", fault: "bad" } as const;
const TOPIC_WIDTH = 10;

export const doctor: Action = async (flags) => {
  const checkup = await Project.doctor(flags.C);
  if (flags.json) printJson(checkup);
  else print(...checkup.findings.flatMap(findingRows), "", paint().bold(verdict(checkup)));
  return checkup.faults > 0 ? 1 : 0;
};

function findingRows({ topic, level, text, fix }: Diagnosis): string[] {
  const colours = paint();
  const indent = TOPIC_WIDTH + 5;
  return [
    `  ${sign(colours, TONES[level])} ${topic.padEnd(TOPIC_WIDTH)} ${wrapIndented(text, indent)}`,
    ...(fix ? [`${colours.dim("fix:".padStart(indent - 1))} ${wrapIndented(fix, indent)}`] : []),
  ];
}

function verdict({ faults, warnings }: Checkup): string {
  if (faults + warnings === 0) return "All is well.";
  return `${faults > 0 ? plural(faults, "fault") : "No fault"}${warnings > 0 ? `, ${plural(warnings, "warning")}` : ""}.`;
}
