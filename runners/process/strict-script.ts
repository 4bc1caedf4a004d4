import { quote } from "shell-quote";
import { type CompoundList, forEachChild, type Pipeline, parse, type Statement, type SyntaxNode } from "unbash";

/** `[ -e done ] && break` only asks a question. */
const JUMPS = ["break", "continue", "exit", "return"];

/** Where text goes into the script. */
type Insertion = [at: number, text: string];

/**
 * A script in which any failing command ends it. `set -e` alone passes over `a && b`, `! a` and `a | b`. Pipes use
 * `statusFile`, since dash has no `pipefail`, and since that option takes `yes | head` for a failure.
 */
export function strictScript(script: string, statusFile: string): string {
  const parsed = parse(script);
  // A script with a syntax error is left as it is, so that the shell's message quotes what the user wrote.
  const insertions = parsed.errors?.length ? [] : insertionsFor(parsed);
  let strict = script;
  for (const [at, text] of insertions.toSorted(([a], [b]) => a - b).reverse())
    strict = strict.slice(0, at) + text + strict.slice(at);
  const file = quote([statusFile]);
  // All on the first row, so that the shell's messages have the right row numbers.
  return [
    `autobuild_stage() { [ "$1" = 141 ] || echo "$1" >${file}; }`,
    `autobuild_pipe() { if [ -s ${file} ]; then read -r autobuild_status <${file}; : >${file}; return "$autobuild_status"; fi; return "$1"; }`,
    "set -e",
    strict,
  ].join("; ");
}

/**
 * The checks to insert, in order where several share a position. Conditions and substitutions keep the shell's own
 * meaning.
 */
function insertionsFor(node: SyntaxNode): Insertion[] {
  if (node.type === "Command" || node.type === "Word") return [];
  if (node.type === "Statement" && node.background) return [];
  if (node.type === "Pipeline") return node.prefixes.length > 0 ? [] : checkStages(node);
  const condition: CompoundList | undefined = "clause" in node ? node.clause : undefined;
  const inner: Insertion[] = [];
  forEachChild(node, (child) => {
    if (child !== condition) inner.push(...insertionsFor(child));
  });
  // A subshell that fails ends the script only where `set -e` is in force.
  return node.type === "Statement" && escapesErrexit(node) ? [...inner, [node.command.end, " || (exit $?)"]] : inner;
}

function escapesErrexit({ command }: Statement): boolean {
  const last = command.type === "AndOr" ? command.commands.at(-1) : command;
  if (last?.type === "Pipeline" && last.prefixes.some(({ type }) => type === "Negation")) return true;
  if (command.type !== "AndOr" || command.operators.at(-1) !== "&&") return false;
  return !(last?.type === "Command" && JUMPS.includes(last.name?.value ?? ""));
}

function checkStages({ commands, pos, end }: Pipeline): Insertion[] {
  const stages = commands.slice(0, -1).flatMap((stage): Insertion[] => [
    [stage.pos, "{ "],
    [stage.end, " || autobuild_stage $?; }"],
  ]);
  return [[pos, "{ "], ...stages, [end, "; autobuild_pipe $?; }"]];
}
