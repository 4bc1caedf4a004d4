import type { Settings } from "../../briefs/settings.js";
import type { Mask } from "../../runners/runner.js";
import { SHORTEST_SECRET, secretValues } from "../../runners/secret-values.js";
import type { Repository } from "../git/repository.js";
import { findCopies } from "../worktrees/ignored-files.js";
import { type CopiedValue, copiedValues } from "./copied-values.js";
import { KeyLines } from "./key-lines.js";
import { maskData, masker, passwordsIn } from "./mask.js";
import { LOCAL_URL, type Secret, scanForSecrets } from "./scan.js";

const SECRET_NAME =
  /(key|token|secret|passw|pwd|credential|salt|auth(?!or)|dsn)(?!.*(url|host|domain|path|file|dir)$)/i;
/** What local set-ups use for a password. These words stand in any code. */
const PLACEHOLDER = /^(postgres|password|change_?me|development|localhost)$/i;
/** Words, numbers, paths, hosts and URLs with no password: settings that code has good reason to repeat. */
const PLAIN_VALUE = /^([A-Za-z_./ -]+\d{0,2}|[\d.:]+|\w+:\/\/[^@?]*|[\w.+-]+@[\w.-]+|[a-z\d-]+(\.[a-z\d-]+)+(:\d+)?)$/;
const MOST_LEARNT = 5_000;

/** The secrets that a run could leak: the environment's keys, the values in copied files, and any that turn up. */
export class Secrets {
  private readonly values: string[];
  private readonly guarded: Secret[];
  private current: Mask;

  constructor(checkouts: { checkout: string; copies: string[] }[]) {
    const keys = secretValues(process.env);
    const copied = checkouts.flatMap(({ checkout, copies }) => copiedValues(checkout, copies));
    this.values = [...keys, ...copied.map(({ value }) => value)];
    this.current = masker(this.values);
    this.guarded = [
      ...keys.map((value) => ({ name: "a key from the environment", value })),
      ...copied.flatMap(secretsIn),
    ].filter(({ value }) => value.length >= SHORTEST_SECRET && !PLACEHOLDER.test(value));
  }

  static async of(repo: Repository, { copy }: Settings): Promise<Secrets> {
    return new Secrets([{ checkout: repo.root, copies: await findCopies(repo, copy) }]);
  }

  /** Masks those that are known by now. */
  readonly mask: Mask = (text) => this.current(text);

  /** The secrets in a text. From now on they are masked everywhere. */
  async find(text: string): Promise<Secret[]> {
    const scanned = await scanForSecrets(text);
    this.learn(scanned.map(({ value }) => value));
    return [...this.guarded.filter(({ value }) => text.includes(value)), ...scanned];
  }

  /** Bytes that hold no secret come back exactly as they are. */
  async scrubBytes(bytes: Buffer): Promise<Buffer> {
    const text = bytes.toString();
    return (await this.find(text)).length > 0 ? Buffer.from(this.mask(text)) : bytes;
  }

  /** Masks the paths that hold a secret. The others stay usable, even where they hold a copied setting. */
  async scrubPaths(paths: string[]): Promise<string[]> {
    return paths.map(masker((await this.find(paths.join("\n"))).map(({ value }) => value)));
  }

  /** For output that arrives in pieces, and in order. */
  streamScrubber(): (text: string) => Promise<string> {
    const keyLines = new KeyLines();
    return (text) => {
      this.learn(keyLines.in(text));
      return this.scrub(text);
    };
  }

  /** Masks every string in JSON data, also secrets that are met here for the first time. */
  async scrub<Data>(data: Data): Promise<Data> {
    const texts: string[] = [];
    JSON.stringify(data, (_, value: unknown) => (typeof value === "string" ? texts.push(value) : value));
    const fresh = masker((await this.find(texts.join("\n"))).map(({ value }) => value));
    return maskData((text) => fresh(this.mask(text)), data);
  }

  private learn(values: string[]): void {
    const learnt = values.filter((value) => !this.values.includes(value));
    if (learnt.length === 0 || this.values.length >= MOST_LEARNT) return;
    this.values.push(...learnt);
    this.current = masker(this.values);
  }
}

/** What no change may hold of a copied value. */
function secretsIn({ name, value }: CopiedValue): Secret[] {
  const isSecret = !LOCAL_URL.test(value) && (SECRET_NAME.test(name) || !PLAIN_VALUE.test(value));
  return isSecret
    ? [value, ...passwordsIn(value)].map((part) => ({ name: `${name}, from a copied file`, value: part }))
    : [];
}
