import { EVENT_ID, type Event, getScalarValue, NOT_RESOLVED, nullCoreTag, SCALAR_STYLE } from "js-yaml";
import type { ValuePath } from "./validate.js";

interface Node {
  offset: number;
  /** Of a scalar. */
  value?: string;
  isEmpty?: boolean;
  /** A list's items, or a mapping's keys and values in turn. */
  children: Node[];
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n|\r|\n/).length;
}

/** Where the value at `path` was written; for one that is missing, where its parent was. */
export function offsetOf(path: ValuePath, text: string, events: Event[]): number {
  let node = filled(outline(text, events).flatMap(({ children }) => children))[0];
  let offset = node?.offset ?? 0;
  for (const step of path) {
    const children = node?.children ?? [];
    if (typeof step === "number") {
      node = filled(children)[step];
      offset = node?.offset ?? offset;
    } else {
      const at = children.findIndex(({ value }, index) => index % 2 === 0 && value === step);
      node = at === -1 ? undefined : children[at + 1];
      offset = children[at]?.offset ?? offset;
    }
  }
  return Math.max(offset, 0);
}

/** Empty items are left out of the data, so its indexes do not count them. */
function filled(nodes: Node[]): Node[] {
  return nodes.filter(({ isEmpty }) => !isEmpty);
}

function outline(text: string, events: Event[]): Node[] {
  const documents: Node[] = [];
  const open: Node[] = [];
  for (const event of events) {
    const siblings = open.at(-1)?.children ?? documents;
    if (event.type === EVENT_ID.POP) {
      open.pop();
    } else if (event.type === EVENT_ID.SCALAR) {
      const value = getScalarValue(text, event);
      const isEmpty = event.style === SCALAR_STYLE.PLAIN && nullCoreTag.resolve(value, false, "") !== NOT_RESOLVED;
      siblings.push({ offset: event.valueStart, value, isEmpty, children: [] });
    } else {
      const node = { offset: "start" in event ? event.start : 0, children: [] };
      siblings.push(node);
      open.push(node);
    }
  }
  return documents;
}
