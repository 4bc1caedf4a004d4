import { until } from "../../support/workspace.js";
import { type fleet, line, perLine } from "./fleet.js";

/** Lines `a` and `b` start from the same tip, and `b` finishes once `a` has merged. */
export async function inTurn(
  repo: ReturnType<typeof fleet>,
  { a, b, repair = "true" }: { a: string; b: string; repair?: string },
  plan = {},
) {
  repo.useAgent({ build: perLine({ a: `await b; ${a}`, b: `mark b; await go; ${b}` }), repair });
  const { done } = repo.begin({ lines: [line("a"), line("b")], ...plan });
  await until(async () => ["merged", "failed", "blocked"].includes((await repo.status()).lines?.[0]?.state));
  repo.mark("go");
  return done;
}

/** Rows that are far enough apart to merge. */
export const SPACED = "1\n\n2\n\n3\n\n4\n\n5\n";
