import { quote } from "shell-quote";
import {
  type Command,
  type CompoundList,
  forEachChild,
  type Pipeline,
  parse,
  type Statement,
  type SyntaxNode,
} from "unbash";

/** `[ -e done ] && break` only asks a question. */
const JUMPS = ["break", "continue", "exit", "return"];

/** Ends with the status of the command before it. Unlike `||`, it leaves `set -e` in force inside that command. */
const SAME_STATUS = "; autobuild_return $?";

/** Where text goes into the script. */
type Insertion = [at: number, text: string];

/**
 * A script in which any failing command ends it. `set -e` alone passes over `a && b`, `! a`, `a | b` and `a & wait`.
 * Pipes use `statusFile`, since dash has no `pipefail`, and since that option takes `yes | head` for a failure.
 */
export function strictScript(script: string, statusFile: string): string {
  const parsed = parse(script);
  // The shell names the mistake better in the text as it was written.
  const insertions = parsed.errors?.length ? [] : insertionsFor(parsed);
  let strict = script;
  for (const [at, text] of insertions.toSorted(([a], [b]) => a - b).reverse())
    strict = strict.slice(0, at) + text + strict.slice(at);
  const file = quote([statusFile]);
  // All on the first row, so that the shell's messages have the right row numbers.
  return [
    'autobuild_return() { return "$1"; }',
    "autobuild_relax() { autobuild_options=$-; set +e; }",
    "autobuild_restore() { case $autobuild_options in *e*) set -e ;; esac; }",
    `autobuild_stage() { case $1 in 0 | 141) ;; *) echo "$1" >${file} ;; esac; }`,
    // From 127 up, the job was waited for already, or ended by a signal, as a test's server is.
    'autobuild_wait() { autobuild_status=0; for autobuild_job in $autobuild_jobs; do wait "$autobuild_job" || { set -- $?; [ "$1" -ge 127 ] || autobuild_status=$1; }; done; autobuild_jobs=; wait; return "$autobuild_status"; }',
    `autobuild_pipe() { if [ -s ${file} ]; then read -r autobuild_status <${file}; : >${file}; return "$autobuild_status"; fi; return "$1"; }`,
    "autobuild_jobs=",
    "set -e",
    strict,
  ].join("; ");
}

/** In order, for those at the same place. Conditions and substitutions keep the shell's own meaning. */
function insertionsFor(node: SyntaxNode): Insertion[] {
  if (node.type === "Command") return isBareWait(node) ? [[node.pos, "autobuild_"]] : [];
  if (node.type === "Word") return [];
  if (node.type === "Statement" && node.background) return [[node.end, ' autobuild_jobs="$autobuild_jobs $!";']];
  if (node.type === "Pipeline") return isNegated(node) ? [] : checkStages(node);
  const condition: CompoundList | undefined = "clause" in node ? node.clause : undefined;
  const inner: Insertion[] = [];
  forEachChild(node, (child) => {
    if (child !== condition) inner.push(...insertionsFor(child));
  });
  return node.type === "Statement" ? [...inner, ...escapesOf(node).map((at): Insertion => [at, SAME_STATUS])] : inner;
}

/** The ends of a statement's commands whose failure `set -e` would pass over. */
function escapesOf({ command }: Statement): number[] {
  const last = command.type === "AndOr" ? command.commands.at(-1) : command;
  if (command.type !== "AndOr" || command.operators.at(-1) !== "&&")
    return last?.type === "Pipeline" && isNegated(last) ? [command.end] : [];
  if (last?.type === "Command" && JUMPS.includes(last.name?.value ?? "")) return [];
  return command.operators.includes("||") ? [command.end] : command.commands.map(({ end }) => end);
}

function isNegated({ prefixes }: Pipeline): boolean {
  return prefixes.some(({ type }) => type === "Negation");
}

function isBareWait({ name, suffix, pos }: Command): boolean {
  return name?.text === "wait" && name.pos === pos && suffix.length === 0;
}

function checkStages({ commands, pos, end }: Pipeline): Insertion[] {
  const stages = commands.flatMap((stage, at): Insertion[] =>
    at === commands.length - 1
      ? insertionsFor(stage)
      : [
          [at === 0 ? pos : stage.pos, "{ autobuild_relax; ( autobuild_restore; "],
          ...insertionsFor(stage),
          [stage.end, " ); autobuild_stage $?; }"],
        ],
  );
  return [[pos, "{ "], ...stages, [end, "; autobuild_pipe $?; }"]];
}
