import { type Concern, markersLeft, type Setback, secretsAdded } from "../../briefs/setbacks.js";
import type { Flag } from "../../machines/line.js";
import type { Workshop } from "../controller/workshop.js";
import type { Repository } from "../git/repository.js";
import type { Secret } from "../secrets/scan.js";
import { editKey, secretKey, textKey } from "./concern-keys.js";
import { type FileEdit, fileEdits } from "./file-edits.js";
import { FlagFinder } from "./flags.js";
import { gateCommands } from "./gate-commands.js";

const MARKER = /^(<{7,}|>{7,}) \S/;

type Place = Pick<Workshop, "repo" | "secrets">;

export interface Inspection {
  /** What is wrong with the change. */
  setback?: Setback | undefined;
  /** What a reviewer and the user should look at. */
  flags: Flag[];
  /** For each changed file: a key for its edit, and how it bears on the gates, if it does. */
  files: Map<string, { key: string; gateFlag: string | undefined }>;
}

interface Question {
  from: string;
  to: string;
  /** The commands that will judge it. */
  gates: string[];
  /** The keys of the findings that a person has overruled. */
  allowed?: string[] | undefined;
}

/** Reads what a change adds and removes, without running anything. */
export async function inspect(place: Place, { from, to, gates, allowed = [] }: Question): Promise<Inspection> {
  const { repo, secrets } = place;
  const changes = await repo.changes(from, to);
  const finder = new FlagFinder(changes, await gateCommands(repo, from, gates));
  const files: Inspection["files"] = new Map();
  const [markers, leaks]: [Concern[], Concern[]] = [[], []];
  for await (const edit of fileEdits(repo, changes)) {
    const gateFlag = finder.look(edit).find(({ kind }) => kind === "gates")?.text;
    files.set(edit.path, { key: editKey(edit), gateFlag: gateFlag && (await secrets.scrub(gateFlag)) });
    markers.push(...markersOf(edit));
    leaks.push(...(await leaksOf(place, from, edit)));
  }

  const isAllowed = ({ key }: Concern): boolean => allowed.includes(key);
  const sendBack = (found: Concern[], setbackFor: typeof markersLeft): Setback | undefined => {
    const open = found.filter((each) => !isAllowed(each));
    return open.length > 0
      ? setbackFor(
          open.map(({ text }) => text),
          open.map(({ key }) => key),
        )
      : undefined;
  };
  const setback = sendBack(leaks, secretsAdded) ?? sendBack(markers, markersLeft);
  const overruled = [
    ...leaks.filter(isAllowed).map(({ text }) => `${text}: a person has allowed what looks like a secret`),
    ...markers.filter(isAllowed).map(({ text }) => `${text}: a person has allowed its conflict markers`),
  ].map((text): Flag => ({ kind: "overruled", text }));
  return {
    setback: setback && { ...setback, reason: secrets.mask(setback.reason) },
    flags: await secrets.scrub([...overruled, ...finder.list()]),
    files,
  };
}

/** The secrets that a change adds and that nobody has allowed, each as "path (kind)". */
export async function leaksIn(shop: Place & Pick<Workshop, "run">, from: string, to: string): Promise<string[]> {
  const leaks: Concern[] = [];
  for await (const edit of fileEdits(shop.repo, await shop.repo.changes(from, to)))
    leaks.push(...(await leaksOf(shop, from, edit)));
  const isAllowed = (key: string): boolean =>
    [...shop.run.lines.values()].some(({ allowed }) => allowed?.includes(key));
  return leaks.filter(({ key }) => !isAllowed(key)).map(({ text }) => shop.secrets.mask(text));
}

/** A file may be about conflicts, such as a test's fixture, so only markers that it did not have count. */
function markersOf({ path, added }: FileEdit): Concern[] {
  const markers = added.filter((line) => MARKER.test(line));
  return markers.length > 0 ? [{ key: textKey([path, ...markers].join("\n")), text: path }] : [];
}

async function leaksOf({ repo, secrets }: Place, from: string, edit: FileEdit): Promise<Concern[]> {
  const leaks: Concern[] = [];
  for (const secret of await secrets.find(broughtIn(edit))) {
    if (await isCommitted(repo, from, secret)) continue;
    leaks.push({ key: secretKey(edit.path, secret.value), text: `${edit.path} (${secret.name})` });
  }
  return leaks;
}

/** The text that an edit adds to the repository. */
function broughtIn({ path, before, added, newText, strings }: FileEdit): string {
  // A key that takes another's place keeps the lines that say what it is.
  const lines = newText.includes("PRIVATE KEY") ? [newText] : added;
  return [before ? "" : path, strings, ...lines].join("\n");
}

/** A value that the baseline holds already, such as a sample in `.env.example`, is not this change's leak. */
async function isCommitted(repo: Repository, commit: string, { value }: Secret): Promise<boolean> {
  // Keys of one type begin alike, so it takes a line from the middle to tell them apart.
  const lines = value.split(/\r?\n/).filter((line) => line.trim() && !line.includes("-----"));
  const telling = lines[Math.floor(lines.length / 2)] ?? value;
  return (
    (await repo.git(["grep", "-q", "-F", "-f", "-", commit], { input: `${telling}\n`, allow: [1] })).exitCode === 0
  );
}
