import { createHash } from "node:crypto";

const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 10);

/** What in a fixture depends on where its folder is. Pools and slots are named after hashes of paths. */
export function placeholders(root) {
  const values = { "<ROOT>": root };
  for (const [repo, other] of [["project"], ["project", "api"], ["api", "project"]]) {
    const name = (other ? `${repo}_with_${other}` : repo).toUpperCase();
    const paths = [`${repo}/.git`, ...(other ? ["project", "api"] : [])].map((path) => `${root}/${path}`);
    const pool = `${root}/state/autobuild/${repo}-${hash(paths.join("\n"))}`;
    values[`<${name}_POOL>`] = pool.slice(-10);
    values[`<${name}_SLOTS>`] = hash(pool);
    for (const kind of other ? ["agent", "gate"] : []) {
      values[`<${name}_${kind.toUpperCase()}>`] = hash(`${pool}/${kind}-1.d`);
      values[`<${name}_${kind.toUpperCase()}_BESIDE>`] = hash(`${pool}/${kind}-1/${other}`);
    }
  }
  return values;
}
