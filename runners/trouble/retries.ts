import type { Trouble } from "../../briefs/common/trouble.js";
import { afterAwake } from "../process/awake-timer.js";

/** How long a CLI may go on retrying. Left alone, they take from three minutes to for ever. */
const PATIENCE_MS = 30_000;
/** Longer, since silence may also be a model that is thinking after a retry that worked. */
const SILENCE_MS = 60_000;

/** Follows a CLI's own retries, and says when to stop waiting for them. */
export class Retries {
  /** Set from a failed request until the model is next heard from. */
  pending: Trouble | undefined;
  readonly #giveUp: () => void;
  #isOverdue = false;
  #cancelPatience: (() => void) | undefined;
  #cancelSilence: (() => void) | undefined;

  constructor(giveUp: () => void) {
    this.#giveUp = giveUp;
  }

  /** `mayGoSilent`: the CLI may now wait for any length of time without saying so. */
  failed(trouble: Trouble, mayGoSilent = false): void {
    // After one 401 a CLI may still refresh its token.
    const isLoggedOut = trouble.kind === "login" && this.pending?.kind === "login";
    const isLongWait = trouble.kind === "limit" && (trouble.retryAt ?? 0) > Date.now() + PATIENCE_MS;
    this.pending = trouble;
    this.#cancelPatience ??= afterAwake(PATIENCE_MS, () => {
      this.#isOverdue = true;
    });
    this.#cancelSilence?.();
    if (mayGoSilent && trouble.kind === "limit") this.#cancelSilence = afterAwake(SILENCE_MS, this.#giveUp);
    if (isLoggedOut || isLongWait || this.#isOverdue) this.#giveUp();
  }

  clear(): void {
    this.#cancelPatience?.();
    this.#cancelSilence?.();
    [this.pending, this.#cancelPatience, this.#isOverdue] = [undefined, undefined, false];
  }
}
