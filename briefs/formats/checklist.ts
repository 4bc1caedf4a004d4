import type { Item, Markdown, Section } from "./markdown.js";
import {
  criteriaOf,
  goalAndContextOf,
  leftOutWarning,
  lineageOf,
  nestedBoxes,
  phasesOf,
  sectionTask,
  taskOf,
  underTickedBoxWarning,
} from "./outline.js";
import { groupBy, sequenceOf, type Task, type TaskList } from "./task.js";
import { paragraphs } from "./task-text.js";

const CRITERIA = "(?:acceptance criteria|success criteria|definition of done)";
const CRITERIA_HEADING = new RegExp(`^[^\\p{L}]*${CRITERIA}\\b`, "iu");
const CRITERIA_LABEL = new RegExp(`^[-*+_ ]*${CRITERIA}(?: \\(.*\\))?[*_: ]*$`, "im");

export function readChecklist(document: Markdown): TaskList {
  const top = document.boxes.filter(({ parentBox }) => !parentBox);
  const isCriterion = ({ section }: Item): boolean =>
    lineageOf(section).some(({ title }) => CRITERIA_HEADING.test(title));
  const criteria = top.every(isCriterion) ? [] : top.filter(isCriterion);
  const work = criteria.length > 0 ? top.filter((box) => !isCriterion(box)) : top;
  const nested = nestedBoxes(document);
  const phaseOf = phasesOf(document);

  const tasksIn = (section: Section, boxes: Item[]): Task[] => {
    if (section.level > 0 && CRITERIA_LABEL.test(section.prose)) {
      const all = boxes.flatMap((box) => [box, ...(nested.get(box) ?? [])]);
      return [{ ...sectionTask(document, section, all), phase: phaseOf(section) }];
    }
    return boxes.map((box) => ({
      ...taskOf(document, box),
      accept: criteriaOf(nested.get(box)),
      phase: phaseOf(section),
    }));
  };
  const tasks = [...groupBy(work, ({ section }) => section)].flatMap(([section, boxes]) => tasksIn(section, boxes));
  const { goal, context } = goalAndContextOf(document, work);
  const overall = criteria.flatMap((box) => [box, ...(nested.get(box) ?? [])]).map(({ text }) => `- ${text}`);
  return {
    goal,
    context: paragraphs(context, overall.length > 0 && `When all the work is done:\n${overall.join("\n")}`),
    tasks,
    sequences: [sequenceOf(tasks)],
    warnings: [
      ...leftOutWarning(document, "as criteria that every brief quotes", criteria),
      ...underTickedBoxWarning(document, nested),
    ],
  };
}
