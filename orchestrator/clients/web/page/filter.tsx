import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { BoardRow } from "../protocol.js";
import { GROUPS, groupOf } from "./parts.js";

/** The lines that a person has narrowed the run to, and the controls to do it with. */
export function useFilter(rows: BoardRow[], isFinding = false): { shown: BoardRow[]; controls: VNode } {
  const [words, setWords] = useState("");
  const [chosen, choose] = useState("all");
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (isFinding) field.current?.focus();
  }, [isFinding]);
  const wanted = words.trim().toLowerCase();
  const found = rows.filter(({ id, title, milestone }) =>
    `${id} ${title} ${milestone ?? ""}`.toLowerCase().includes(wanted),
  );
  const within = (group: string): BoardRow[] => found.filter(({ state }) => [groupOf(state), "all"].includes(group));
  const controls = (
    <div class="toolbar">
      <div class="chips">
        {Object.entries({ all: "All", ...GROUPS }).map(([group, label]) => (
          <button key={group} type="button" aria-pressed={group === chosen} onClick={() => choose(group)}>
            {label} <span class="muted">{within(group).length}</span>
          </button>
        ))}
      </div>
      <input
        ref={field}
        type="search"
        data-key="/"
        aria-label="Find a line"
        placeholder="Find a line"
        onInput={(event) => setWords(event.currentTarget.value)}
        onKeyDown={goToFirstMatch}
      />
    </div>
  );
  return { shown: within(chosen), controls };
}

function goToFirstMatch(event: KeyboardEvent): void {
  if (event.isComposing || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
  event.preventDefault();
  document.querySelector<HTMLElement>("[data-step]")?.focus();
}
