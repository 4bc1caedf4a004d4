import picomatch from "picomatch";
import QuickLRU from "quick-lru";

/** Drops a leading `./` and a trailing slash, so that `src`, `src/` and `./src` are one glob. The root becomes `**`. */
export function normalizeGlob(glob: string): string {
  return glob.replace(/^(\.?\/)+|^\.$/, "").replace(/\/+$/, "") || "**";
}

type Matcher = (path: string) => boolean;

const matchers = new QuickLRU<string, Matcher>({ maxSize: 100 });
const OPTIONS = { dot: true, nonegate: true };

/** Whether a path is named by any of the globs, or lies in a folder that is. */
export function matcher(globs: string[]): Matcher {
  const key = globs.join("\0");
  const known = matchers.get(key) ?? compile(globs);
  matchers.set(key, known);
  return known;
}

function compile(globs: string[]): Matcher {
  const patterns = globs.map(normalizeGlob);
  const folders = patterns.filter((glob) => !/\*[^/]*$/.test(glob)).map((glob) => `${glob}/**`);
  const isMatch = picomatch([...patterns, ...folders].map(withPlainParentheses), { ...OPTIONS, flags: "s" });
  // Brackets and parentheses are also just part of real names, such as `app/(shop)/[id]`.
  const literals = patterns.map((glob) => glob.replace(/\/\*\*$/, ""));
  return (path) => isMatch(path) || literals.some((name) => path === name || path.startsWith(`${name}/`));
}

/** picomatch would read `(shop)` as a group, and match `shop` in its place. */
function withPlainParentheses(glob: string): string {
  return glob.replace(/(?<![?*+@!\\])\(([^()]*)\)/g, "\\($1\\)");
}

/** A glob that matches just this path, and what is in it. */
export function literalGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!|]/g, "\\$&");
}

export function namesExactly(globs: string[], path: string): boolean {
  return globs.some((glob) => normalizeGlob(glob) === path);
}

/** Whether some path, existing or not, could match both globs. Where that is unclear, the answer is yes. */
export function overlap(a: string, b: string): boolean {
  if (a === b) return true;
  return alternatives(a).some((left) =>
    alternatives(b).some((right) =>
      sequencesMeet(withContents(left, right), withContents(right, left), "**", namesMeet),
    ),
  );
}

const fixed = new Map<string, string[]>();

/** The segments with which every path that a glob matches begins. */
export function fixedSegments(glob: string): string[] {
  const known = fixed.get(glob);
  if (known) return known;
  const [first = [], ...others] = alternatives(glob);
  const end = first.findIndex((name, at) => /[*?[(]/.test(name) || others.some((other) => other[at] !== name));
  const segments = end === -1 ? first : first.slice(0, end);
  fixed.set(glob, segments);
  return segments;
}

/**
 * As in `matcher`, a last segment without a star may be a folder. One with an extension is taken for a file, unless
 * the other glob has a folder of that name: or else `a.ts` would overlap every glob that starts with `**`.
 */
function withContents(segments: string[], other: string[]): string[] {
  const last = segments.at(-1) ?? "";
  const isFile = /.\.\w+$/.test(last) && !other.slice(0, -1).includes(last);
  return last.includes("*") || isFile ? segments : [...segments, "**"];
}

const parsed = new Map<string, string[][]>();

/** Each way to read the glob's braces, as a list of segments. */
function alternatives(glob: string): string[][] {
  const known = parsed.get(glob);
  if (known) return known;
  const lists = expandBraces(normalizeGlob(glob)).map((pattern) =>
    // picomatch lets `**.ts` reach into folders.
    pattern === "." ? ["**"] : pattern.replace(/(^|\/)\*\*(?=[^/])/g, "$1**/*").split("/"),
  );
  parsed.set(glob, lists);
  return lists;
}

const MOST_ALTERNATIVES = 64;

function expandBraces(glob: string): string[] {
  const patterns = [glob];
  for (let at = 0; at < patterns.length; ) {
    const pattern = patterns[at] ?? "";
    const group = /\{([^{}]*)\}/.exec(pattern);
    if (!group) at++;
    else if (patterns.length > MOST_ALTERNATIVES)
      return [`${glob.slice(0, glob.lastIndexOf("/", glob.indexOf("{")) + 1)}**`];
    else {
      const choices = group[1]?.includes("..") ? ["*"] : (group[1] ?? "").split(",");
      patterns.splice(at, 1, ...choices.map((choice) => pattern.replace(group[0], () => choice)));
    }
  }
  return patterns;
}

function namesMeet(a: string, b: string): boolean {
  if (a === b) return true;
  const [left, right] = [a, b].map((name) => name.replace(/[?*+@!]\(.*\)/, "*").match(/\[[^\]]+\]|./gsu) ?? []);
  const isAny = (token: string): boolean => token === "?" || token.length > 2;
  const isLiteralBracket = [a, b].some((name) => name.includes("[")) && [a, b].some((name) => /[*?]/.test(name));
  return isLiteralBracket || sequencesMeet(left ?? [], right ?? [], "*", (x, y) => x === y || isAny(x) || isAny(y));
}

/** Whether two patterns can spell the same sequence, where `star` stands for any run of items. */
function sequencesMeet(a: string[], b: string[], star: string, meet: (x: string, y: string) => boolean): boolean {
  const tried = new Set<number>();
  const from = (i: number, j: number): boolean => {
    const [x, y] = [a[i], b[j]];
    if (x === undefined && y === undefined) return true;
    if (x !== star && y !== star) return x !== undefined && y !== undefined && meet(x, y) && from(i + 1, j + 1);
    const key = i * (b.length + 1) + j;
    if (tried.has(key)) return false;
    tried.add(key);
    return (x !== undefined && from(i + 1, j)) || (y !== undefined && from(i, j + 1));
  };
  return from(0, 0);
}
