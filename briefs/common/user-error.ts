/** Bad input or set-up, as opposed to a bug of ours. The CLI prints it without a stack trace, and exits 2. */
export class UserError extends Error {
  override readonly name = "UserError";
  readonly code: string;
  readonly fix: string;

  constructor({ code, problem, fix, cause }: { code: string; problem: string; fix: string; cause?: unknown }) {
    super(problem, { cause });
    this.code = code;
    this.fix = fix;
  }

  /** The same problem, for a caller that knows a better way out. */
  withFix(fix: string): UserError {
    return new UserError({ code: this.code, problem: this.message, fix });
  }
}
