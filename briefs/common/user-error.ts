import { type Advice, adviceText } from "./advice.js";
import type { ErrorCode } from "./error-codes.js";

/** A `UserError` as plain JSON, in which it passes between processes. */
export interface ErrorFields {
  code: ErrorCode;
  problem: string;
  fix: string | Advice;
  /** The name that it is about, where a caller may know more of it. */
  about?: string | undefined;
}

/** Bad input or set-up, as opposed to a bug of ours. The CLI prints it without a stack trace, and exits 2. */
export class UserError extends Error {
  override readonly name = "UserError";
  readonly code: ErrorCode;
  readonly fix: string;
  readonly #fields: ErrorFields;

  constructor({ cause, ...fields }: ErrorFields & { cause?: unknown }) {
    super(fields.problem, { cause });
    this.#fields = fields;
    this.code = fields.code;
    this.fix = adviceText([fields.fix].flat());
  }

  /** @internal */
  get fields(): ErrorFields {
    return this.#fields;
  }

  /** The same problem, for a caller that knows a better way out. @internal */
  withFix(fix: string): UserError {
    return new UserError({ ...this.#fields, fix });
  }

  /** The same problem, with `selector` in each command of its fix. @internal */
  forRun(selector: string): UserError {
    return this.withFix(adviceText([this.#fields.fix].flat(), selector));
  }
}
