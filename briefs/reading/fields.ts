// The parts that plans and settings are made of. Every scalar arrives as text, from YAML as from the command line.
// Each error message is the fix; `validate` adds what is wrong, and where.
import * as z from "zod";
import { suggest } from "../common/suggest.js";

const TEXT_FIX = 'Write text here. Put it in quotes if it holds ": " or starts with "[" or "{".';
const ID_FIX =
  'Use up to 100 of A-Z, a-z, 0-9, "_", "-" and ".", starting with a letter or digit, with no ".." and no "." or ".lock" at the end. Ids name folders and git refs.';
const GLOB_FIX = `Use a path from the repository's root, such as src/api/**: no ".." and no "/" or "~" in front.`;
const COUNT_FIX = "Use a whole number, 1 or more.";

const SAFE_ID = /^(?!.*\.\.|.*\.$|.*\.lock$)[a-z0-9][\w.-]{0,99}$/i;
const PARENT_FOLDER = /(^|[/{(,|])\.\.($|[/}),|])/;
const OTHER_ROOT = /^([{(](.*[,|])?)?(\/|~(\/|$)|[a-z]:\/)/i;

// For editors, which read `1.10` or `true` as YAML does.
const ANY_SCALAR = { type: ["string", "number", "boolean"] };

/** Text that keeps its white space, and may be empty. */
export const prose = z
  .string({ error: ({ input }) => (input === undefined ? "Add it, with a value." : TEXT_FIX) })
  .meta(ANY_SCALAR);

export const text = prose.trim().min(1, "Write something here, or leave it out.");

export const id = z
  .string(ID_FIX)
  .refine((value) => SAFE_ID.test(value), ID_FIX)
  .meta(ANY_SCALAR);

export const count = z.coerce.number<number | string>(COUNT_FIX).int(COUNT_FIX).min(1, COUNT_FIX);

const ZERO_FIX = "Use a whole number, 0 or more.";
export const countOrZero = z.coerce.number<number | string>(ZERO_FIX).int(ZERO_FIX).min(0, ZERO_FIX);

/** It takes a real boolean too, since settings are read again after they are merged. */
export const yesOrNo = z.coerce
  .string<boolean | string>()
  .pipe(z.stringbool({ error: "Use true or false." }))
  .meta({ type: "boolean" });

/** In .gitignore syntax, where a leading slash means the repository's root. */
export const ignorePattern = text.refine(
  (pattern) => !PARENT_FOLDER.test(pattern),
  'Use a pattern as in .gitignore, with no "..".',
);

export const glob = text
  .refine((pattern) => !/\\(\w|\*\*|\.\.)/.test(pattern), 'Separate folders with "/".')
  .refine((pattern) => !PARENT_FOLDER.test(pattern) && !OTHER_ROOT.test(pattern), GLOB_FIX)
  .refine((pattern) => !/^!(?!\()/.test(pattern), 'List the paths that are meant; "!" does not exclude any.');

export function oneOf<const Word extends string>(...words: Word[]): z.ZodEnum<{ [W in Word]: W }> {
  return z.enum(words, `Use one of: ${words.join(", ")}.`);
}

/** A list, for which a single item may stand. */
export function listOf<Item extends z.ZodType>(
  item: Item,
): z.ZodType<z.output<Item>[], z.input<Item> | z.input<Item>[]> {
  return z.union([z.array(item), item.transform((only) => [only])]);
}

/** A mapping with these keys and no others. */
export function mappingOf<Shape extends z.ZodRawShape>(shape: Shape, fix: string): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? unknownKeyFix(issue.keys[0] ?? "", shape) : fix),
  }) as z.ZodObject<Shape, z.core.$strict>;
}

function unknownKeyFix(key: string, shape: z.ZodRawShape): string {
  const known = Object.keys(shape);
  const meant = suggest(key, known);
  if (meant) return `Did you mean "${meant}"?`;
  const quoting = key.includes(" ") ? "If it is part of a text, put the whole text in quotes. " : "";
  return `${quoting}The keys here are: ${known.join(", ")}.`;
}
