import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { basename, dirname, join, parse, relative } from "node:path";
import { orElse, statsOf } from "../../base/git/on-disk.js";
import { ancestors, ruleFilesFor } from "../../base/git/paths.js";

/** Who wrote an ignored file. Files by `hand` are saved and reported, and `unclear` ones are only saved. */
export type Author = "hand" | "tool" | "unclear";

const anyOf = (patterns: string): RegExp => new RegExp(`^(?:${patterns.trim().split(/\s+/).join("|")})$`, "i");

/** Folders that only tools fill, wherever they lie. */
const TOOL_FOLDER = anyOf(String.raw`node_modules bower_components __pycache__ __pypackages__ site-packages \.?venv
  .*\.egg-info \.eggs \.tox \.nox \.hypothesis \..*cache htmlcov lcov-report \.nyc_output test-results
  playwright-report storybook-static \.(next|nuxt|svelte-kit|astro|angular|docusaurus|expo|output|vite|vercel|wrangler)
  \.(turbo|nx|gradle|terraform|dart_tool|build|stack-work|yarn|pnpm-store|npm|bundle|idea|claude|codex|gemini|git)
  CMakeFiles cmake-build-.* _build _site zig-out DerivedData Pods`);
/** Files by which a tool marks a folder as its own, or that show it to be a download. */
const TOOL_MARK = anyOf(String.raw`CACHEDIR\.TAG pyvenv\.cfg CMakeCache\.txt lcov\.info coverage-final\.json \.git`);
const MANIFEST =
  anyOf(String.raw`(package|deno|composer)\.json (Cargo|pyproject)\.toml setup\.py go\.mod pom\.xml Makefile
  CMakeLists\.txt Gemfile mix\.exs pubspec\.yaml Package\.swift .*\.(gradle(\.kts)?|csproj)`);
/** Beside a manifest, these hold output. Deeper down, as in `src/coverage/`, they are as likely to be source. */
const OUTPUT_FOLDER = anyOf("dist dist-.* target coverage logs? te?mp \\.te?mp cache obj");
/** Beside a manifest, these hold output more often than scripts. */
const LIKELY_OUTPUT_FOLDER = anyOf("build out output bin release debug reports? vendor deps site");
const GENERATED_FOLDER = anyOf("_*generated_* gen");

const TOOL_FILE = anyOf(String.raw`.*\.(log(\.\d+)?|pid|lock|tmp|bak|orig|rej|sw[op]|map|tsbuildinfo|min\.(js|css)|tgz)
  .*\.(py[cod]|class|jar|o|a|so|dylib|dll|exe|d|gc(da|no)|prof(raw)?|cpuprofile|lcov|out|db|sqlite3?)(-journal|-wal|-shm)?
  \.coverage(\..*)? (coverage|junit|test-?(results?|report)).*\.(xml|json|html|txt) \..*cache .*~ \.DS_Store Thumbs\.db
  package-lock\.json pnpm-lock\.yaml \.pnp\..* next-env\.d\.ts`);
/** Local settings, which are ignored on purpose and often hold a copy of the user's secrets. */
const LOCAL_SETTINGS = anyOf(String.raw`\.env(?!.*\.(example|sample|template|dist)$)(\..*|rc)? \.npmrc .*\.(pem|key)`);
const TEST_DATA = /(^|\/)_*(fixtures?|testdata|test-data|snapshots)_*\//;
const GENERATED_TEXT = /@generated|do not edit|auto-?generated|(code|automatically) generated|sourceMappingURL=/i;
const COMPILED_FROM: Record<string, string[]> = {
  js: ["ts", "tsx", "jsx", "coffee"],
  mjs: ["mts", "ts"],
  cjs: ["cts", "ts"],
  "d.ts": ["ts", "tsx"],
  css: ["scss", "sass", "less"],
};
const BUILD_SETTINGS = ["package.json", "tsconfig.json", "Makefile"];
const SAMPLE_BYTES = 65_536;
const LARGEST_TEXT_BYTES = 1_000_000;

/**
 * Tells the ignored files that someone wrote from those that a tool left. Nothing on disk says which is which, so this
 * weighs names, contents and the rest of the work. A file counts as written by hand unless something speaks against it.
 */
export class AuthorGuesser {
  private readonly texts = new Map<string, string>();
  private readonly listings = new Map<string, string[]>();

  /** `work` has the other files that the session changed. */
  constructor(
    private readonly root: string,
    private readonly work: string[],
  ) {}

  /** Whether a tool made everything in a folder. */
  isToolFolder(path: string): boolean {
    const name = basename(path);
    if (TOOL_FOLDER.test(name) || (OUTPUT_FOLDER.test(name) && this.isBesideManifest(path))) return true;
    return this.namesIn(path).some((each) => TOOL_MARK.test(each)) || /^\*$/m.test(this.textOf(`${path}/.gitignore`));
  }

  /** The names in a folder. One that cannot be read, such as a container's, counts as empty. */
  namesIn(folder: string): string[] {
    const names = this.listings.get(folder) ?? orElse(() => readdirSync(join(this.root, folder)), []);
    this.listings.set(folder, names);
    return names;
  }

  /** `ignored` is the file itself, or the folder above it that a rule hides. Setup or a build may have made that folder. */
  of(path: string, ignored: string, isToolMade: boolean): Author {
    const name = basename(path);
    if (LOCAL_SETTINGS.test(name)) return "tool";
    if (TEST_DATA.test(path) && this.isUsedByWork(path)) return "hand";
    if (TOOL_FILE.test(name) || this.hasSource(path, ignored)) return "tool";
    const sample = orElse(() => sampleOf(join(this.root, path)), undefined);
    if (sample === undefined || GENERATED_TEXT.test(sample)) return "tool";
    // A program has no extension, and an image or a font has.
    if (sample.includes("\0")) return parse(name).ext && this.isUsedByWork(path) ? "hand" : "tool";
    const folders = ancestors(path);
    if (folders.some((folder) => GENERATED_FOLDER.test(basename(folder)))) return "unclear";
    const isExpected =
      isToolMade ||
      folders.some((folder) => LIKELY_OUTPUT_FOLDER.test(basename(folder)) && this.isBesideManifest(folder)) ||
      this.hasRuleOfItsOwn(path) ||
      this.isNamedByBuild(ignored);
    return isExpected && !this.isUsedByWork(path) ? "unclear" : "hand";
  }

  private isBesideManifest(path: string): boolean {
    return dirname(path) === "." || this.namesIn(dirname(path)).some((name) => MANIFEST.test(name));
  }

  /**
   * Whether a file has a source that it may be compiled from, such as `a.ts` for `a.js`, or `src/a.js` for `lib/a.js`.
   */
  private hasSource(path: string, ignored: string): boolean {
    const twins = path === ignored ? [] : [join(dirname(ignored), "src", relative(ignored, path))];
    const sources = [path, ...twins].flatMap((each) => {
      const [, stem, extension = ""] = /^(.*?)\.(d\.ts|[cm]?js|css)$/.exec(each) ?? [];
      return (COMPILED_FROM[extension] ?? []).map((source) => `${stem}.${source}`);
    });
    return [...twins, ...sources].some((source) => source !== path && existsSync(join(this.root, source)));
  }

  /** A rule that spells out a file's name was written by someone who knew that the file would appear. */
  private hasRuleOfItsOwn(path: string): boolean {
    const rules = ruleFilesFor([path], ".gitignore").flatMap((file) => this.textOf(file).split("\n"));
    return rules.some((rule) => basename(rule.trim()) === basename(path));
  }

  private isNamedByBuild(ignored: string): boolean {
    const settings = BUILD_SETTINGS.map((name) => this.textOf(join(dirname(ignored), name)));
    return settings.some((text) => text.split(/[^\w.-]+/).includes(basename(ignored)));
  }

  /** Whether the rest of the work names the file, or imports it as `folder/name` or `folder.name`. */
  private isUsedByWork(path: string): boolean {
    const { base, name, dir } = parse(path);
    const mentions = [base, ...(dir ? ["/", "."].map((separator) => basename(dir) + separator + name) : [])];
    return this.work.some((file) => mentions.some((mention) => this.textOf(file).includes(mention)));
  }

  private textOf(path: string): string {
    const read = (): string => {
      const stats = statsOf(this.root, path);
      return stats?.isFile() && stats.size < LARGEST_TEXT_BYTES ? readFileSync(join(this.root, path), "utf8") : "";
    };
    const text = this.texts.get(path) ?? orElse(read, "");
    this.texts.set(path, text);
    return text;
  }
}

/** The first and last rows of a file's beginning, where tools sign their output. */
function sampleOf(file: string): string {
  const sample = Buffer.alloc(SAMPLE_BYTES);
  const descriptor = openSync(file, "r");
  const length = readSync(descriptor, sample);
  closeSync(descriptor);
  const rows = sample.toString("latin1", 0, length).trimEnd().split("\n");
  return [...rows.slice(0, 5), ...rows.slice(-1)].join("\n");
}
