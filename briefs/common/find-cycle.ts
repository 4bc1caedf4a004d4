/** The nodes of one cycle, in order. It does not recurse, since a long chain would overflow the stack. */
export function findCycle<Node>(edges: Map<Node, Node[]>): Node[] | undefined {
  const cleared = new Set<Node>();
  const onPath = new Set<Node>();
  const stack: { node?: Node; rest: Iterator<Node> }[] = [{ rest: edges.keys() }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const { done, value: next } = top.rest.next();
    if (done) {
      stack.pop();
      if (top.node === undefined) continue;
      onPath.delete(top.node);
      cleared.add(top.node);
    } else if (onPath.has(next)) {
      const path = [...onPath];
      return path.slice(path.indexOf(next));
    } else if (!cleared.has(next)) {
      onPath.add(next);
      stack.push({ node: next, rest: (edges.get(next) ?? []).values() });
    }
  }
  return undefined;
}
