import { appendFileSync } from "node:fs";
import type { Repository } from "../../../base/git/repository.js";
import { pullRequestsOf } from "../../../base/ledger/delivery-state.js";
import type { RunLedger } from "../../../base/ledger/run-ledger.js";
import { Secrets } from "../../../base/secrets/secrets.js";
import { readReport } from "../../../views/report.js";
import { publicReport } from "../../delivery/pull-request/body.js";

/** Adds the report to the page of a GitHub Actions job. The run's result does not depend on that. */
export async function writeStepSummary(path: string, repo: Repository, ledger: RunLedger): Promise<void> {
  const record = ledger.record();
  const report = await publicReport(readReport(ledger, false), await Secrets.of(repo, record.settings));
  const links = pullRequestsOf(record).map((url) => `\nPull request: ${url}\n`);
  try {
    appendFileSync(path, `${report}${links.join("")}\n`);
  } catch (error) {
    const text = `The step summary was not written: ${(error as Error).message}`;
    ledger.addEvent({ at: Date.now(), type: "notice", code: "summary-failed", level: "warning", text });
  }
}
