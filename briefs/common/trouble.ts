/** Why the runner, and not the line's work, is at fault for a session. */
export interface Trouble {
  kind: "limit" | "login" | "outage";
  message: string;
  /** When a limit lifts, in epoch milliseconds. It may be just past. */
  retryAt?: number | undefined;
}
