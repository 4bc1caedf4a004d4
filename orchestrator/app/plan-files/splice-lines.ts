import { isDeepStrictEqual } from "node:util";
import { Document, isMap, isSeq, parseDocument, type YAMLMap, type YAMLSeq } from "yaml";
import type { LineEdit } from "./drafts.js";

// Every scalar is text, as our own reader has it: an id of 1.10 stays 1.10.
const AS_TEXT = { schema: "failsafe" } as const;

/** A plan's text with these lines added or changed, and all else as it was. Unset if that cannot be done. */
export function spliceLines(text: string, edits: LineEdit[]): string | undefined {
  const before = parseDocument(text, AS_TEXT);
  // Written back from the usual schema, which puts no quotes around a number or a `true`.
  const list = parseDocument(text).get("lines");
  if (before.errors.length > 0 || !isSeq(list)) return undefined;
  const json = asJson(text);
  if (json) {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0];
    const edited = JSON.stringify({ ...json, lines: merged(json.lines, edits) }, null, indent);
    return withLineEnds(text, edited + (/\n$/.test(text) ? "\n" : ""));
  }
  const edited = list.flow ? undefined : spliceBlock(text, list, edits);
  if (edited === undefined) return undefined;
  const data = before.toJS();
  const wanted = parseDocument(JSON.stringify({ ...data, lines: merged(data.lines, edits) }), AS_TEXT).toJS();
  const after = parseDocument(edited, AS_TEXT);
  return after.errors.length === 0 && isDeepStrictEqual(after.toJS(), wanted) ? edited : undefined;
}

function spliceBlock(text: string, list: YAMLSeq, edits: LineEdit[]): string | undefined {
  const items = list.items.filter(isMap);
  const byId = new Map(items.map((item) => [item.get("id", true)?.source, item]));
  const indentAt = (offset: number): string => " ".repeat(offset - text.lastIndexOf("\n", offset - 1) - 1);
  const render = (value: unknown, indent: string): string =>
    withLineEnds(
      text,
      new Document(value, { aliasDuplicateObjects: false })
        .toString({ lineWidth: 0, flowCollectionPadding: false })
        .trimEnd()
        .replace(/\n(?!\n)/g, `\n${indent}`),
    );
  const spanOf = ({ range }: YAMLMap): [number, number] => {
    const [start = 0, end = 0] = range ?? [];
    return [start, start + text.slice(start, end).trimEnd().length];
  };
  const last = items.at(-1);
  if (!last) return undefined;

  let edited = text;
  const added = edits.filter(({ id }) => !byId.has(id));
  if (added.length > 0) {
    const [, end] = spanOf(last);
    // After a comment on the same row.
    const at = end + text.slice(end).search(/\r?\n|$/);
    const indent = indentAt(list.range?.[0] ?? 0);
    edited = `${text.slice(0, at)}${withLineEnds(text, "\n")}${indent}${render(added, indent)}${text.slice(at)}`;
  }
  const changes = new Map(edits.map(({ id, ...fields }) => [id, fields]));
  // From the end, so that offsets hold.
  for (const [id, item] of [...byId].reverse()) {
    const fields = changes.get(id ?? "");
    if (!fields) continue;
    const [start, end] = spanOf(item);
    const copy = Object.assign(item.clone(), { commentBefore: null, comment: null, spaceBefore: false }) as YAMLMap;
    for (const [key, value] of Object.entries(fields)) {
      const { comment } = (copy.get(key, true) ?? {}) as { comment?: string };
      copy.set(key, Object.assign(new Document().createNode(value), { comment }));
    }
    edited = edited.slice(0, start) + render(copy, indentAt(start)) + edited.slice(end);
  }
  return edited;
}

function merged(lines: { id: unknown }[], edits: LineEdit[]): object[] {
  const byId = new Map<string, object>(lines.map((line) => [String(line.id), line]));
  for (const edit of edits) byId.set(edit.id, { ...byId.get(edit.id), ...edit });
  return [...byId.values()];
}

function asJson(text: string): { lines: { id: unknown }[] } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function withLineEnds(original: string, text: string): string {
  return original.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;
}
