import { simpleCommands } from "./simple-commands.js";

interface Sign {
  shows: RegExp;
  unless?: RegExp;
}

// A bare `vitest` or `react-scripts test` is fit: with `CI=1` and no terminal it runs once.
const WATCHES: Sign[] = [
  { shows: /\s--watch(All|-all)?(=true)?(?!\S| false)/ },
  { shows: /\b(tsc|mocha|ava|vitest|rollup|webpack|babel|tsup)\s(.*\s)?-w(?!\S)/ },
  { shows: /\b(vitest|cargo|tsx|tap) (watch|dev|repl)\b|\bvitest\b.* --ui\b/ },
  { shows: /(^|[\s/])(nodemon|watchexec|entr|chokidar|onchange|tsc-watch|ptw|pytest-watch(er)?)(?!\S)/ },
  { shows: /\bkarma start\b|\bng test\b/, unless: /--single-?run|--no-watch|--watch[= ]false/i },
];

const FIXES: Sign[] = [
  { shows: /\s--(fix|fix-only|write|apply|apply-unsafe|in-place|auto-?correct|update-?[sS]napshots?)(=true)?(?!\S)/ },
  { shows: /\b(prettier|gofmt|gofumpt|goimports|shfmt)\s(.*\s)?-[a-z]?w[a-z]?(?!\S)/ },
  { shows: /\b(jest|vitest|ava)\s(.*\s)?(-u|--update)(?!\S)/ },
  {
    shows: /(^|\s)(black|isort|ruff format|(cargo|go|deno|dprint) (fmt|fix)|go mod tidy|gts fix)(?!\S)/,
    unless: /\s--?(check|diff)|\binstall\b/,
  },
];

const RUNS_END_TO_END: Sign[] = [
  { shows: /\bplaywright test\b|\bcypress (run|open)\b|\bdetox test\b/ },
  { shows: /(^|[\s/])(wdio|nightwatch|testcafe|protractor|codeceptjs|start-server-and-test)(?!\S)/ },
  {
    shows: /(?<![a-z])e2e(?![a-z])/i,
    unless: /exclude|ignore|skip|\bnot\b|grep -v|!|lint|tsc|prettier|biome|ruff|mypy/i,
  },
];

const PUBLISHES: Sign[] = [{ shows: /\b(npm|pnpm|yarn|cargo|uv|poetry) publish\b|\b(git|docker) push\b/ }];

const SIGNS = [...WATCHES, ...FIXES, ...RUNS_END_TO_END, ...PUBLISHES];

/** Whether a script would wait for ever, rewrite the files that it judges, or reach beyond the worktree. */
export function isUnfitForGate(body: string): boolean {
  return simpleCommands(body)
    .map((command) => command.replace(/["']/g, " "))
    .some((command) => SIGNS.some(({ shows, unless }) => shows.test(command) && !unless?.test(command)));
}

/** Such as npm's `echo "Error: no test specified" && exit 1`. */
export function doesNothing(body: string): boolean {
  return simpleCommands(body).every((command) => /^(echo|printf|exit|true|false|:)(?!\S)/.test(command));
}
