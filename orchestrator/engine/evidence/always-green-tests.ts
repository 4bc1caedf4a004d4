import type { Flag } from "../../../machines/line.js";
import { editTree } from "../../base/git/edit-tree.js";
import { isProse, isTestCase, isTestFile } from "../../base/git/file-kinds.js";
import type { RepoContext } from "../context.js";
import type { GateCheck } from "../gates/gates.js";

/** Each test file costs a run of the gates. Past this many, they are tried as one. */
const MOST_TRIED_ALONE = 4;

/** Flags new tests that pass without the change that they are meant to test. */
export async function findAlwaysGreenTests(
  { repo, gates }: RepoContext,
  baseline: string,
  check: GateCheck,
): Promise<Flag[]> {
  const changes = await repo.changes(baseline, check.commit);
  const tests = changes.filter(({ path, after }) => after && isTestFile(path));
  const hasCode = changes.some(({ path }) => !isTestFile(path) && !isProse(path));
  if (tests.length === 0 || !hasCode || check.gates.length === 0) return [];

  const cases = tests.filter(({ path }) => isTestCase(path));
  const helpers = tests.filter((change) => !cases.includes(change));
  const groups = cases.length > 0 && cases.length <= MOST_TRIED_ALONE ? cases.map((one) => [one]) : [tests];
  const flags: Flag[] = [];
  for (const group of groups) {
    const tree = await editTree(repo, baseline, [...new Set([...helpers, ...group])]);
    const commit = await repo.commit({ tree, parents: [baseline], message: "The tests alone" });
    if ((await gates.check({ ...check, commit })).failure) continue;
    flags.push({
      kind: "tests",
      text: `${group.map(({ path }) => path).join(", ")}: the new tests pass without the line's other changes`,
    });
  }
  return flags;
}
