import { isRecord } from "../common/is-record.js";
import { listOf, yesOrNo } from "../reading/fields.js";
import { type ParsedInput, validate } from "../reading/validate.js";
import {
  criteria,
  freeText,
  goalAndContextFromFields,
  ignoredOrderWarning,
  listOfRecords,
  name,
  otherFields,
  partOf,
  rank,
  refuseOtherStatus,
} from "./records.js";
import { sequenceOf, type TaskList } from "./task.js";
import { paragraphs } from "./task-text.js";

const STATUS_FIX = 'Give each story "passes": true or "passes": false.';

const Stories = listOfRecords({
  id: name,
  title: name,
  description: freeText,
  notes: freeText,
  acceptanceCriteria: criteria,
  priority: rank,
  passes: yesOrNo.optional(),
  dependsOn: listOf(name).optional(),
});

export function readRalph(source: ParsedInput, path: string): TaskList | undefined {
  if (!isRecord(source.data) || !("userStories" in source.data)) return undefined;
  const { userStories: _, branchName: __, ...head } = source.data;
  const list = partOf(source, ["userStories"]);
  const stories = validate(Stories, list);
  const tasks = stories
    .map(({ id, title, description, notes, acceptanceCriteria, priority, passes, dependsOn, ...rest }, at) => {
      const position = (): string => list.positionOf([at]);
      if (passes === undefined) refuseOtherStatus(rest, position, STATUS_FIX);
      return {
        label: id,
        title,
        position,
        isDone: passes ?? false,
        brief: paragraphs(description, notes, otherFields(rest)),
        accept: acceptanceCriteria,
        needs: dependsOn ?? [],
        priority: priority ?? Number.MAX_VALUE,
        rest,
      };
    })
    .sort((a, b) => a.priority - b.priority);
  return {
    ...goalAndContextFromFields(head),
    tasks,
    sequences: stories.some(({ dependsOn }) => dependsOn) ? [] : [sequenceOf(tasks)],
    warnings: ignoredOrderWarning(path, 'Stories run by "dependsOn" or by "priority"', tasks),
  };
}
