import { posix } from "node:path";
import { listSome } from "../../../../briefs/common/text.js";
import { type Diagnosis, warning } from "./diagnosis.js";

const PATH_KEY = /\bpath\s*[=:]\s*["']?(\.\.[^\s"',}]*)/g;
const GO_PATH = /(?:=>|^\s*use|^)\s*(\.\.\S*)/gm;

/** Where each kind of manifest names a dependency by its path. */
const PATH_DEPENDENCY: [RegExp, RegExp][] = [
  [/^package\.json$/, /"(?:file|link|portal):(\.\.[^"]*)"|"(?:dev|optional)?[dD]ependencies"[^}]*?"(\.\.\/[^"]*)"/g],
  [/^pnpm-workspace\.yaml$/, /^\s*-\s*["']?(\.\.[^\s"']*)/gm],
  [/^(Cargo\.toml|pyproject\.toml|Pipfile|Gemfile|mix\.exs|pubspec\.yaml)$/, PATH_KEY],
  [/^go\.(mod|work)$/, GO_PATH],
  [/^requirements.*\.txt$/, /^(?:-e\s+|--editable\s+)?(?:file:)?(\.\.\S*)/gm],
];

export function isManifest(path: string): boolean {
  return patternFor(path) !== undefined;
}

/** Dependencies by a path that leaves the repository. From a worktree it leads elsewhere, unless `repos` puts that one `beside` it. */
export function checkSiblings(path: string, text: string, beside: string[]): Diagnosis[] {
  const pattern = patternFor(path);
  const matches = pattern ? [...text.replace(/^\s*(#|\/\/).*/gm, "").matchAll(pattern)] : [];
  const targets = matches.map(([, first, second]) => posix.join(posix.dirname(path), first ?? second ?? ""));
  const outside = [
    ...new Set(targets.filter((target) => /^\.\.(\/|$)/.test(target) && !beside.includes(target.split("/")[1] ?? ""))),
  ];
  if (outside.length === 0) return [];
  return [
    warning(
      "siblings",
      `${path} depends on ${listSome(outside)}, which a worktree does not have beside it.`,
      'If it is a repository, name it under "repos". Otherwise have "setup" put it there.',
    ),
  ];
}

function patternFor(path: string): RegExp | undefined {
  return PATH_DEPENDENCY.find(([name]) => name.test(posix.basename(path)))?.[1];
}
