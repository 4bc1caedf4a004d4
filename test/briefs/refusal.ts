import { UserError } from "../../briefs/common/user-error.js";

/** The problem and the fix that a user would see, with `folder` left out of paths. */
export function refusal(action: () => unknown, folder: string) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [error.message, error.fix].map((text) => text.replaceAll(`${folder}/`, ""));
  }
  throw new Error("It was accepted.");
}
