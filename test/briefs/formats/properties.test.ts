import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../../briefs/common/user-error.js";
import { readTaskFile } from "../../../briefs/formats/read-task-file.js";

const SEEDED = { seed: 20, numRuns: 200 };
const read = (text: string) => readTaskFile(text, "nowhere/tasks.txt")?.plan.lines;

const box = (isDone) => `- [${isDone ? "x" : " "}]`;
const rows = (row) => (items) => items.map((item, at) => row(item, at + 1)).join("\n");
const ORDERED_FORMATS = {
  checklist: rows(({ title, isDone }) => `${box(isDone)} ${title}`),
  "Spec Kit": rows(({ title, isDone, key }) => `${box(isDone)} T${key} ${title}`),
  Kiro: rows(({ title, isDone }, n) => `${box(isDone)} ${n}. ${title}\n  - _Requirements: 1.1_`),
  OpenSpec: rows(({ title, isDone }, n) => `## ${n}. ${title}\n${box(isDone)} ${n}.1 Do it`),
  Cauce: (items) =>
    `## Hito h — H\n${rows(({ title, isDone, key }) => `${box(isDone)} **t${key}** — ${title}`)(items)}`,
  Ralph: (items) =>
    JSON.stringify({ userStories: items.map(({ title, isDone, key }) => ({ id: key, title, passes: isDone })) }),
  ralphy: (items) => JSON.stringify({ tasks: items.map(({ title, isDone }) => ({ title, completed: isDone })) }),
};
const title = fc
  .array(fc.constantFrom("Add", "test", "añadir", "添加", "a-very-long-word-that-needs-a-hash"), {
    minLength: 1,
    maxLength: 3,
  })
  .map((words) => words.join(" "));
const lists = fc
  .array(fc.record({ title, isDone: fc.boolean() }), { minLength: 1, maxLength: 12 })
  .map((items) => items.map((item, key) => ({ ...item, key })));

test.each(Object.entries(ORDERED_FORMATS))("in %s, ticking and inserting move no id, and order holds", (_, write) => {
  fc.assert(
    fc.property(lists, fc.nat(), (items, at) => {
      const ids = read(write(items.map((item) => ({ ...item, isDone: false })))).map(({ id }) => id);
      const edited = items.toSpliced(at % items.length, 0, { title: "Inserted", isDone: false, key: 99 });
      const lines = read(write(edited));
      const kept = lines.filter((line) => line.title !== "Inserted").map(({ id }) => id);
      expect(kept).toEqual(ids.filter((_, index) => !items[index].isDone));
      expect(lines.map(({ after }) => after)).toEqual(lines.map((_, index) => (index ? [lines[index - 1].id] : [])));
    }),
    SEEDED,
  );
});

test("a damaged file is read or refused, and never yields a command", () => {
  const noise = fc.oneof(fc.string(), fc.constantFrom("\n", "null", "[]", "{}", '"', "```", "<!--", "\n  - ", "\n## "));
  const formats = fc.constantFrom(...Object.values(ORDERED_FORMATS));
  fc.assert(
    fc.property(formats, lists, fc.nat(), fc.nat(8), noise, (write, items, at, cut, added) => {
      const text = write(items);
      const place = at % text.length;
      try {
        const lines = read(text.slice(0, place) + added + text.slice(place + cut)) ?? [];
        return lines.every(({ verify, runner }) => verify.length === 0 && runner === undefined);
      } catch (error) {
        if (error instanceof UserError) return error.message.includes("tasks.txt") && error.fix !== "";
        throw error;
      }
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});
