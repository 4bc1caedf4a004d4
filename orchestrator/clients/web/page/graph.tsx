import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Board, BoardRow } from "../protocol.js";
import { lineHref } from "./address.js";
import { draw, NODE, nearest, neighboursOf } from "./graph-layout.js";
import { Empty, groupOf, Some, State, stateClass } from "./parts.js";

/** A larger graph cannot be read, so only the part around one line is drawn. */
const MOST_NODES = 40;

export function GraphView({ board: { rows }, around }: { board: Board; around: string }): VNode {
  const neighbours = neighboursOf(rows);
  const linked = rows.filter(({ id }) => neighbours.get(id)?.length);
  const alone = rows.filter(({ id }) => !neighbours.get(id)?.length);
  const inGroup = (group: string): BoardRow | undefined => linked.find(({ state }) => groupOf(state) === group);
  const [suggested] = useState((inGroup("attention") ?? inGroup("working") ?? linked[0])?.id);
  const centre =
    linked.length > MOST_NODES ? (neighbours.has(around) ? around : (suggested ?? linked[0]?.id)) : undefined;
  const near = centre === undefined ? undefined : nearest(centre, neighbours, MOST_NODES);
  const shown = near ? rows.filter(({ id }) => near.has(id)) : linked;
  const hidden = (id: string): number => (near && neighbours.get(id)?.filter((other) => !near.has(other)).length) ?? 0;
  return (
    <>
      {near && (
        <div class="toolbar">
          <span class="muted">
            The {shown.length} of {rows.length} lines that are nearest to <span class="id">{centre}</span>
          </span>
          <input
            type="search"
            list="line-ids"
            data-key="/"
            aria-label="Go to a line"
            placeholder="Go to a line"
            onChange={({ currentTarget: { value } }) => neighbours.has(value) && location.assign(aroundHref(value))}
          />
          <datalist id="line-ids">
            {linked.map(({ id }) => (
              <option key={id} value={id} />
            ))}
          </datalist>
        </div>
      )}
      {shown.length > 0 ? (
        <Canvas rows={shown} centre={centre} hidden={hidden} />
      ) : (
        <Empty title="No line waits for another" />
      )}
      {alone.length > 0 && (
        <section>
          <h2>Independent</h2>
          <div class="loose">
            <Some items={alone} most={MOST_NODES}>
              {({ id, title, state }) => (
                <a
                  key={id}
                  class={`node ${stateClass(state)}`}
                  href={lineHref(id)}
                  title={title}
                  style={sized()}
                  data-step
                >
                  <span class="id clipped">{id}</span>
                  <State state={state} />
                </a>
              )}
            </Some>
          </div>
        </section>
      )}
    </>
  );
}

function Canvas(props: { rows: BoardRow[]; centre: string | undefined; hidden: (id: string) => number }): VNode {
  const { rows, centre, hidden } = props;
  const shape = rows.map(({ id, after }) => `${id}<${after}`).join(" ");
  const { width, height, centres, edges } = useMemo(() => draw(rows), [shape]);
  const [lit, light] = useState<string>();
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const first = (selector: string): Element | null | undefined => frame.current?.querySelector(selector);
    const wanted = first(".centre") ?? first(".node.is-failed, .node.is-blocked") ?? first(".node.is-working");
    wanted?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [centre]);
  return (
    <div class="card graph" ref={frame}>
      <div style={sized({ width, height })}>
        <svg width={width} height={height} aria-hidden="true">
          {edges.map(({ from, to, path }) => (
            <path key={`${from} ${to}`} d={path} class={lit === from || lit === to ? "lit" : ""} />
          ))}
        </svg>
        {rows.map(({ id, title, state, after }) => {
          const { x = 0, y = 0 } = centres.get(id) ?? {};
          const more = id === centre ? 0 : hidden(id);
          return (
            <a
              key={id}
              class={`node ${stateClass(state)} ${id === centre ? "centre" : ""}`}
              href={more > 0 ? aroundHref(id) : lineHref(id)}
              title={after.length > 0 ? `${title}\nAfter ${after.join(", ")}` : title}
              style={{ ...sized(), left: `${x - NODE.width / 2}px`, top: `${y - NODE.height / 2}px` }}
              onPointerEnter={() => light(id)}
              onPointerLeave={() => light(undefined)}
              onFocus={() => light(id)}
              data-step
            >
              <span class="id clipped">{id}</span>
              <State state={state} />
              {hidden(id) > 0 && <span class="count">+{hidden(id)}</span>}
            </a>
          );
        })}
      </div>
    </div>
  );
}

function aroundHref(id: string): string {
  return `#graph/${encodeURIComponent(id)}`;
}

function sized({ width, height } = NODE): { width: string; height: string } {
  return { width: `${width}px`, height: `${height}px` };
}
