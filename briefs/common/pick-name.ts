import type { NameKind } from "./error-codes.js";
import { suggest } from "./suggest.js";
import { listSome } from "./text.js";
import { UserError } from "./user-error.js";

/** The one name that is meant by a name or a prefix. With none given, there must be only one. */
export function pickName(kind: NameKind, typed: string | undefined, names: string[]): string {
  if (typed !== undefined && names.includes(typed)) return typed;
  const [match, ...others] = names.filter((name) => name.startsWith(typed ?? ""));
  if (match === undefined) throw unknownName(kind, typed ?? "", names);
  if (others.length === 0) return match;
  throw new UserError({
    code: `ambiguous-${kind}`,
    problem: typed ? `More than one ${kind} starts with "${typed}".` : `This run has more than one ${kind}.`,
    fix: `Name one of: ${listSome([match, ...others], 20)}.`,
  });
}

export function unknownName(kind: NameKind, typed: string, names: string[]): UserError {
  const near = suggest(typed, names);
  const known = names.length > 0 ? `Name one of: ${listSome(names, 20)}.` : `There is no ${kind} at all.`;
  return new UserError({
    code: kind === "line or milestone" ? "unknown-line-or-milestone" : `unknown-${kind}`,
    problem: `There is no ${kind} "${typed}".`,
    fix: near ? `Did you mean "${near}"?` : known,
  });
}
