export type { Decision, LineSpec, Plan } from "../briefs/plan.js";
export type { Finding } from "../briefs/results.js";
export type { DeliveryMode } from "../briefs/settings.js";
export type { SettingsLayer } from "../briefs/settings-schema.js";
export { UserError } from "../briefs/user-error.js";
export type { LineState } from "../machines/line.js";
export {
  defineRunner,
  type RunnerFunction,
  type RunnerResult,
  type RunnerSession,
  type Verdict,
} from "../runners/defined.js";
export type { Preview } from "./delivery/preview.js";
export { createDemo } from "./demo/create-demo.js";
export type { EventOptions, StoredEvent } from "./ledger/event-stream.js";
export type { Agent, Granted, Held, Origin, RunEvent } from "./ledger/records.js";
export type { LineDraft, PlanDraft } from "./plan-files/keep-plan.js";
export type { LineEdit } from "./plan-files/splice-lines.js";
export type { PlanEvent, PlanOptions, PlanOutcome } from "./planning/options.js";
export { type OpenOptions, Project } from "./project.js";
export type { DeliverRequest, Run, Watch } from "./run.js";
export type { StartOptions } from "./starting/intent.js";
export type { ReviewOptions } from "./starting/own-work.js";
export type { HandOver } from "./unattended/detach.js";
export type { Cleaning, CleanOptions } from "./upkeep/clean/clean.js";
export type { Leftover } from "./upkeep/clean/leftover.js";
export type { Diagnosis } from "./upkeep/doctor/diagnosis.js";
export type { Checkup } from "./upkeep/doctor/doctor.js";
export type { LineReport } from "./views/line-report.js";
export type { LineStatus } from "./views/line-status.js";
export type { LogTail, TailOptions } from "./views/log-tail.js";
export type { PlanOutline } from "./views/plan-outline.js";
export type { RunReport } from "./views/report.js";
export type { ListedRun } from "./views/run-list.js";
export { describeEvent, type LogEntry } from "./views/run-log.js";
export type { RunStatus } from "./views/status.js";
export type { Span, Timeline } from "./views/timeline.js";
