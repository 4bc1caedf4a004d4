import type { LineEvent } from "../../../machines/line.js";
import type { DeliveryProblem, Landing } from "../../base/ledger/records.js";
import { pushLanding } from "../../features/team/shared-landing.js";
import type { RepoContext } from "../context.js";

/** What happens to a line when the tip moves. With a `step`, only if the line is still at it. */
export interface Outcome {
  id: string;
  event: LineEvent;
  step?: number;
}

/** One transaction moves the tip and settles its lines, so that no kill can merge a line twice. */
export async function moveTip(
  place: RepoContext,
  base: string,
  landings: Landing[],
  outcomes: Outcome[],
  signal: AbortSignal,
): Promise<DeliveryProblem | "overtaken" | undefined> {
  const { run, repo, team } = place;
  const record = (made: Landing[]): void =>
    run.transaction(() => {
      run.addLandings(made);
      run.update({ tip: made.at(-1)?.commit ?? base });
      for (const { id, event, step } of outcomes) run.send(id, event, step);
    });
  if (!team) await repo.pin(run.ref("tip"), landings.at(-1)?.commit ?? base);
  // A person may have taken a line back while its gates ran.
  if (outcomes.some(({ id, step = run.line(id).step }) => step !== run.line(id).step)) return "overtaken";
  if (!team) return void record(landings);
  const settled = outcomes.map(({ id, event }): [string, ReturnType<typeof run.line>] => [
    id,
    run.after(id, event) ?? run.line(id),
  ]);
  return pushLanding(place, team, { base, landings, settled, record }, signal);
}
