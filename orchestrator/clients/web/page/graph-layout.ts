import { Graph, layout } from "@dagrejs/dagre";
import type { BoardRow } from "../protocol.js";

export const NODE = { width: 132, height: 46 };

interface Point {
  x: number;
  y: number;
}

export interface Drawing {
  width: number;
  height: number;
  centres: Map<string, Point>;
  edges: { from: string; to: string; path: string }[];
}

/** For each line, those directly before and after it. */
export function neighboursOf(rows: BoardRow[]): Map<string, string[]> {
  const neighbours = new Map(rows.map(({ id }): [string, string[]] => [id, []]));
  for (const { id, after } of rows) {
    for (const other of after.filter((each) => neighbours.has(each))) {
      neighbours.get(id)?.push(other);
      neighbours.get(other)?.push(id);
    }
  }
  return neighbours;
}

export function nearest(start: string, neighbours: Map<string, string[]>, most: number): Set<string> {
  const found = new Set([start]);
  for (const id of found) for (const other of neighbours.get(id) ?? []) if (found.size < most) found.add(other);
  return found;
}

/** From left to right, in the order in which the lines can run. */
export function draw(rows: BoardRow[]): Drawing {
  const graph = new Graph().setGraph({
    rankdir: "LR",
    nodesep: 20,
    edgesep: 12,
    ranksep: 84,
    marginx: 20,
    marginy: 20,
  });
  for (const { id } of rows) graph.setNode(id, { ...NODE });
  const links = rows.flatMap(({ id, after }) =>
    after.filter((from) => graph.hasNode(from)).map((from) => ({ from, to: id })),
  );
  for (const { from, to } of links) graph.setEdge(from, to, {});
  layout(graph);
  const centres = new Map(rows.map(({ id }): [string, Point] => [id, graph.node(id)]));
  const edges = links.map(({ from, to }) => {
    // Every other point lies in a column of nodes, where the layout has kept a lane free.
    const lanes = (graph.edge(from, to).points as Point[]).slice(1, -1).filter((_, at) => at % 2 === 1);
    return { from, to, path: pathThrough([graph.node(from), ...lanes, graph.node(to)]) };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, centres, edges };
}

function pathThrough(points: Point[]): string {
  const steps = points.map(({ x, y }, at) => {
    const before = points[at - 1];
    const [left, right] = [x - NODE.width / 2, x + NODE.width / 2];
    if (!before) return `M${right} ${y}`;
    const middle = (before.x + x) / 2;
    return `C${middle} ${before.y} ${middle} ${y} ${left} ${y}${at < points.length - 1 ? `H${right}` : ""}`;
  });
  return steps.join("");
}
