import type * as z from "zod";
import { UserError } from "../common/user-error.js";

/** Keys and list indexes, from the top down to a value. */
export type ValuePath = readonly PropertyKey[];

/** Data that a user wrote, in a file or on the command line. */
export interface ParsedInput {
  data: unknown;
  /** Where a value stands, such as `plan.yaml:12` or `--jobs`. */
  positionOf(path: ValuePath): string;
}

type Issue = z.core.$ZodIssue;

const SHOWN_LENGTH = 80;

/** The source's data as the schema reads it, without the keys that have no value; or the first fault. */
export function validate<Schema extends z.ZodType>(schema: Schema, source: ParsedInput): z.output<Schema> {
  const result = schema.safeParse(source.data);
  if (result.success) return JSON.parse(JSON.stringify(result.data));
  const issue = mostSpecific(result.error.issues);
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0] ?? "";
    const problem = `${source.positionOf([...issue.path, key])}: Unknown key ${shown(key)}.`;
    throw new UserError({ code: "unknown-key", problem, fix: issue.message });
  }
  const problem = `${source.positionOf(issue.path)}: ${faultOf(issue, source.data)}`;
  const fix = (issue.code === "invalid_key" ? mostSpecific(issue.issues) : issue).message;
  throw new UserError({ code: "invalid-value", problem, fix });
}

function mostSpecific(issues: Issue[]): Issue {
  // A misspelt key also shows up as a missing one.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue);
  if (issue.code !== "invalid_union") return issue;
  // Of the forms that a value may take, speak of the one that the user was writing.
  const forms = issue.errors.map(mostSpecific);
  const meant = forms.find(({ code, path }) => code !== "invalid_type" || path.length > 0) ?? (forms.at(-1) as Issue);
  return { ...meant, path: [...issue.path, ...meant.path] };
}

function faultOf({ code, path }: Issue, data: unknown): string {
  if (code === "invalid_key") return `${shown(path.at(-2))} cannot have the key ${shown(path.at(-1))}.`;
  const value = path.reduce((parent, key) => (parent as Record<PropertyKey, unknown>)[key], data);
  const key = path.findLast((step) => typeof step === "string");
  if (key === undefined) return `Expected keys and values, but found ${shown(value)}.`;
  if (value === undefined) return `${shown(key)} is missing.`;
  return `${shown(key)} cannot ${key === path.at(-1) ? "be" : "hold"} ${shown(value)}.`;
}

function shown(value: unknown): string {
  const json = JSON.stringify(value, (_, inner) => inner ?? null).replaceAll("\u00a0", "<no-break space>");
  return json.length > SHOWN_LENGTH ? `${json.slice(0, SHOWN_LENGTH)}…` : json;
}
