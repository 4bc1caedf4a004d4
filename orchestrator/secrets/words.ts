import type { LineSpec, Plan } from "../../briefs/plan.js";
import type { ReadPlan } from "../../briefs/read-plan.js";
import type { Settings } from "../../briefs/settings.js";
import { checkWords } from "../../briefs/text.js";
import { UserError } from "../../briefs/user-error.js";
import { SHORTEST_SECRET, secretValues } from "../../runners/secret-values.js";
import { type Secret, scanForSecrets } from "./scan.js";

const CREDENTIAL_NAME = /(API|ACCESS|PRIVATE)_?KEY|TOKEN|SECRET|PASS|CREDENTIAL|(^|_)PAT(_|$)/i;
const RANDOM_LOOKING = /(?=[a-z]*\d)[a-z\d]{16}/i;
const ONE_WORD = /^[a-z]{1,12}$/;

/** A goal or a message as it may be stored: verbatim, but for any key in it. */
export async function wordsToKeep(text: string, what: "goal" | "message"): Promise<string> {
  const words = checkWords(text, what);
  return without(await keysIn([words]), words);
}

/** A plan as it may be stored, with a warning if it had a key in its text. */
export async function planToKeep<Read extends Omit<ReadPlan, "settings">>(read: Read): Promise<Read> {
  const texts: string[] = [];
  mapProse(read.plan, (text) => {
    texts.push(text);
    return text;
  });
  const keys = await keysIn(texts);
  if (!keys[0]) return read;
  const masked = (plan: Plan): Plan => mapProse(plan, (text) => without(keys, text));
  const warning = `The plan holds a secret (${keys[0].name}), and agents see *** in its place. Hand secrets over with "copy" or the environment.`;
  const { resume } = read;
  return {
    ...read,
    plan: masked(read.plan),
    warnings: [...read.warnings, warning],
    ...(resume && { resume: (known: LineSpec[]) => masked(resume(known)) }),
  };
}

/** For a plan, or a part of one, that autobuild itself is to write to a file. */
export async function refuseKeysInPlan(text: string): Promise<void> {
  const [key] = await keysIn([text]);
  if (!key) return;
  throw new UserError({
    code: "secret-in-plan",
    problem: `The plan holds a secret (${key.name}), and would be written to a file.`,
    fix: 'Take it out. Hand secrets over with "copy" or the environment.',
  });
}

/** Commands are stored, shown and quoted in briefs, and would not work with *** in them. */
export async function refuseKeysInCommands(
  settings: Settings[],
  lines: LineSpec[],
  notifiers: (string | undefined)[],
): Promise<void> {
  const commands = {
    verify: [...settings, ...lines].flatMap(({ verify }) => verify.map(({ run }) => run)),
    setup: settings.flatMap(({ setup }) => setup.map(({ run }) => run)),
    teardown: settings.flatMap(({ teardown }) => teardown),
    regenerate: settings.flatMap(({ regenerate }) => Object.values(regenerate)),
    runners: settings.flatMap(({ runners }) =>
      Object.values(runners).flatMap((runner) => (runner.command ?? runner.acp ?? []).slice(1)),
    ),
    notify: notifiers.filter((command) => command !== undefined),
  };
  for (const [setting, texts] of Object.entries(commands)) {
    const [key] = await keysIn(texts);
    if (!key) continue;
    throw new UserError({
      code: "secret-in-command",
      problem: `A command under "${setting}" holds a secret (${key.name}), and commands are stored and shown.`,
      fix: 'Export it as a variable, and write $NAME in the command. Name a forge token or an agent\'s key under "passEnv" too.',
    });
  }
}

async function keysIn(texts: string[]): Promise<Secret[]> {
  const text = [...new Set(texts)].join("\n");
  const known = Object.entries(process.env).flatMap(([name, given]) =>
    secretValues({ [name]: given })
      .filter((value) => text.includes(value) && isMeantAsSecret(name, value))
      .map((value) => ({ name: `the value of $${name}`, value })),
  );
  return [...known, ...(await scanForSecrets(text))];
}

/** A person's words are changed only for good reason, and neither a password "postgres" nor a `CACHE_KEY` is one. */
function isMeantAsSecret(name: string, value: string): boolean {
  return RANDOM_LOOKING.test(value) || (CREDENTIAL_NAME.test(name) && !ONE_WORD.test(value));
}

/** The scanner gives private keys as their lines, which need not stand together in the text. */
function without(keys: Secret[], text: string): string {
  const parts = keys.flatMap(({ value }) => [value, ...value.split(/\r?\n/)]);
  return parts
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .reduce((kept, part) => kept.replaceAll(part, "***"), text);
}

function mapProse(plan: Plan, change: (text: string) => string): Plan {
  const { goal, context, interfaces } = plan;
  const lines = plan.lines.map((line) => ({
    ...line,
    title: change(line.title),
    ...(line.brief && { brief: change(line.brief) }),
    accept: line.accept.map(change),
    mutations: line.mutations.map(change),
  }));
  return {
    ...plan,
    goal: change(goal),
    ...(context && { context: change(context) }),
    ...(interfaces && { interfaces: change(interfaces) }),
    lines,
  };
}
