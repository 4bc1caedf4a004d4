export interface GitRule {
  /** `refuse` and `unless` are patterns, matched from the start of `SUBCOMMAND ARGUMENTS…`. */
  refuse: string;
  unless?: string;
  reason: string;
}

// Gemini's policy engine runs these too, on a command as typed, inside JSON. It takes neither lookarounds nor a
// repeated group.
const END = String.raw`(?:$|"\x00| *[;&|<>]| [0-9]>)`;
const WORD_END = `(?: |${END})`;
const REST = String.raw`[^ ;&|<>\x00]*`;
const OPERAND = String.raw`[^- ;&|<>\x00]${REST}`;
const SOME_WORDS = String.raw`(?:|[^;&|\x00]* )`;

const oneOf = (words: string): string => `(?:${words.replaceAll(" ", "|")})`;
const word = (words: string): string => `${oneOf(words)}${WORD_END}`;
const upTo = (times: number, words: string): string => `(?:| ${oneOf(words)})`.repeat(times);
const having = (options: string): string => ` ${SOME_WORDS}${oneOf(options)}(?:=|${WORD_END})`;

const LISTING = "-l --list --contains --no-contains --merged --no-merged --points-at";
const LAYOUT = "-[arvi]+ --all --remotes --verbose --no-color --color --column --sort=[^\\x20]* --format=[^\\x20]*";
const CONFIG_SOURCE = "--global --local --system --worktree --bool --int --path --show-origin --show-scope";
const ONLY_FILES = "Only the files in your worktree are collected,";

export const GIT_RULES: GitRule[] = [
  {
    refuse: word("stash"),
    unless: `stash ${word("list show")}`,
    reason: `${ONLY_FILES} not a stash. To set work aside, copy the files or save "git diff" in the temp folder.`,
  },
  {
    refuse: word("push send-pack fetch pull"),
    reason: "A session does not push, fetch or pull. Leave your work in the worktree: it is delivered for you.",
  },
  {
    refuse: word("config"),
    unless: `config(?:${having("--get --get-all --get-regexp --get-urlmatch --list -l")}| ${word("get list")}|${upTo(2, CONFIG_SOURCE)} ${OPERAND}\\.${REST}${END})`,
    reason: `${ONLY_FILES} not git config. For one command, use "git -c KEY=VALUE".`,
  },
  {
    refuse: word("branch"),
    unless: `branch(?:${having(`${LISTING} --show-current`)}|${upTo(3, LAYOUT)}${END})`,
    reason: `${ONLY_FILES} not branches. Work on the detached HEAD that you were given.`,
  },
  {
    refuse: word("tag"),
    unless: `tag(?:${having(`${LISTING} -n[0-9]* -v --verify`)}|${upTo(3, LAYOUT)}${END})`,
    reason: `${ONLY_FILES} not tags. Leave tagging to the user.`,
  },
  {
    refuse: word("checkout switch"),
    unless: `checkout (?:${SOME_WORDS}-- [^ ]|${OPERAND} ${OPERAND}${END}|\\.(?:/|${WORD_END}))|checkout${having("--ours --theirs -p --patch")}|${oneOf("checkout switch")}${having("--detach -d")}`,
    reason: `${ONLY_FILES} not branches, so stay where you are. To restore a file, use "git restore FILE" or "git checkout -- FILE".`,
  },
  {
    refuse: `rebase(?:${having("--update-refs")}| ${OPERAND} ${OPERAND}${END})`,
    reason: `${ONLY_FILES} not branches, and this would move one.`,
  },
  {
    refuse: word("update-ref symbolic-ref notes replace filter-branch filter-repo fast-import"),
    unless: `symbolic-ref${upTo(2, "-q --quiet --short")} HEAD${END}|notes(?:${END}| ${word("list show")})`,
    reason: `${ONLY_FILES} not refs. Work on the detached HEAD that you were given.`,
  },
  {
    refuse: word("worktree"),
    unless: `worktree ${word("list")}`,
    reason: 'Only this worktree is yours. To see another commit, use "git show" or "git archive".',
  },
  {
    refuse: `remote ${SOME_WORDS}${word("add rename remove rm set-[a-z]+ prune update")}|submodule ${word("add init deinit sync set-url")}|sparse-checkout ${word("init set add disable")}`,
    reason: `${ONLY_FILES} not git config, and this would change it.`,
  },
  {
    refuse: `${word("gc prune prune-packed repack pack-refs maintenance")}|reflog ${word("expire delete drop")}`,
    reason: "Your worktree reads the user's git objects, which others' work needs too. Leave housekeeping to the user.",
  },
];

/** Why a git command is refused, if it is. `words` are those after git's own options. */
export function gitRefusal(words: string[]): string | undefined {
  const text = words.map((one) => one.replace(/[\s;&|<>"]/g, "_") || "_").join(" ");
  const matches = (pattern: string | undefined): boolean => !!pattern && new RegExp(`^(?:${pattern})`).test(text);
  return GIT_RULES.find(({ refuse, unless }) => matches(refuse) && !matches(unless))?.reason;
}
