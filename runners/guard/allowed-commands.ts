// Checks commands against `allow`, for the agents whose CLI cannot do so, or does so too loosely.
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { READ_ONLY_GIT, READ_ONLY_PROGRAMS } from "./read-only.js";
import { shellCommands } from "./shell-commands.js";
import { startsWithSelector, withoutSelectors } from "./workspace-forms.js";

const READ_ONLY = [...READ_ONLY_GIT, ...READ_ONLY_PROGRAMS, "cd", "cat", "echo", "true"];
const COMPUTED = /[$`]/;

interface Script {
  /** The words of each command, as they are spelt. */
  commands: string[][];
  /** The files that it redirects output to. */
  outputs: string[];
}

/**
 * Whether each of a script's commands starts with one of the prefixes or only reads, and it redirects to no computed
 * path.
 * Unlike `shellCommands`, this looks through nothing: `sudo npm test` is not `npm test`.
 */
export function isAllowedScript(script: string, prefixes: string[]): boolean {
  const parts = parseScript(script);
  if (!parts || parts.commands.length === 0 || parts.outputs.some((path) => COMPUTED.test(path))) return false;
  const isListed = prefixMatcher(prefixes.flatMap((prefix) => parseScript(prefix)?.commands ?? []));
  return parts.commands.every((words) => isReadOnly(words) || isListed(words));
}

/** Whether a command looks allowed only because of an argument, as `test` does in `pnpm -r dlx playwright test`. */
export function onlyLooksAllowed(argv: string[], prefixes: string[]): boolean {
  const [program = "", ...args] = argv;
  if (!startsWithSelector(argv)) return false;
  // The guard's `argv` has lost its variables and wrappers, so the prefixes must too.
  const isListed = prefixMatcher(prefixes.flatMap((prefix) => shellCommands(prefix, "/", {}).map((one) => one.argv)));
  return !isListed(argv) && args.some((_, at) => isListed([program, ...args.slice(at)]));
}

function prefixMatcher(allowed: string[][]): (words: string[]) => boolean {
  return (words) => allowed.some((prefix) => startsWith(words, prefix) || startsWith(withoutSelectors(words), prefix));
}

export function onlyReads(script: string): boolean {
  return isAllowedScript(script, []) && parseScript(script)?.outputs.length === 0;
}

function isReadOnly(words: string[]): boolean {
  const mayWrite = words[0] === "git" && words.some((word) => word.startsWith("--ou") || COMPUTED.test(word));
  return !mayWrite && READ_ONLY.some((command) => startsWith(words, command.split(" ")));
}

function startsWith(words: string[], prefix: string[]): boolean {
  return prefix.length > 0 && prefix.every((word, at) => words[at] === word);
}

/** Undefined for a script that does not parse. */
function parseScript(text: string): Script | undefined {
  const script: Script = { commands: [], outputs: [] };
  let isBroken = false;
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Script" && node.errors?.length) isBroken = true;
    if (node.type === "Command") {
      const parts = [...node.prefix, ...(node.name ? [node.name] : []), ...node.args];
      script.commands.push(
        parts.flatMap((part) => (part.type === "Word" ? part.value : part.type === "Assignment" ? part.text : [])),
      );
    }
    if (node.type === "Redirect" && node.operator.includes(">")) {
      const target = node.target?.value ?? "";
      const isStream = target === "/dev/null" || (node.operator === ">&" && /^(\d+|-)$/.test(target));
      if (!isStream) script.outputs.push(target);
    }
    forEachChild(node, visit);
  };
  visit(parse(text));
  return isBroken ? undefined : script;
}
