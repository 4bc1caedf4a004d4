// The one definition of which named values are secrets, for variables, copied files and git config alike.
import { unescape as percentDecoded } from "node:querystring";

/** Masking a shorter value, such as "1" or "true", would garble logs and hide nothing. */
export const SHORTEST_SECRET = 8;
/** A password that mixes letters with digits or signs stands out even when it is this short. */
const SHORTEST_PASSWORD = 6;

// Names are matched as words joined by "_". Some tools glue a prefix on, as in PGPASSWORD and SSHPASS.
const PASSWORD_NAME =
  /(PASSWORD|PASSWD|PASSPHRASE)(_|$)|(?<!BY|COM|ASK)PASS(_?\d+)?$|^(?!(OLD)?PWD$).*PWD(_?\d+)?$|_PW$/;
const CREDENTIAL_NAME =
  /(TOKEN|SECRET|CREDENTIALS?)(_|$)|(^|_)(PAT|SALT|DSN|WEBHOOK)(_|$)|(^|_)(AUTH|AUTHORIZATION|EXTRAHEADER)$|(API|ACCESS|PRIVATE|SECRET|MASTER|SIGNING|ENCRYPTION|LICENSE|APP)_?KEYS?(_|$)/;
/** `CACHE_KEY` and `SORT_KEY` are no secrets, so under such a name the value decides. */
const KEY_NAME = /(^|_)KEY(_|$)/;
/** What the value is instead: where a secret is kept, or a setting about one. */
const SETTING_NAME =
  /^GIT_CONFIG_KEY_|(^|_)(FILE|PATH|DIR|(?<!WEBHOOK_)UR[LI]|ENDPOINT|HOST|DOMAIN|NAME|PROVIDER|MODEL|REGION|VERSION|TYPE|MODE|METHOD|ALGORITHM|HEADER|HELPER|TTL|EXPIRY|EXPIRES_IN|LIMIT|LENGTH|ENABLED)$/;

/** What local set-ups and samples use for a password. These words stand in any code. */
const PLACEHOLDER =
  /^(postgres|password|secret|change[-_]?(me|it)|development|localhost|example|undefined|disabled|required|optional|your[-_].*|<.*>|\$\{?\w+\}?|x+|\*+)$/i;
/** Words and numbers with plain separators, such as `shop-v2-assets` or `16384000`. */
const SLUG = /^[a-z\d]+([-_./:, ]+[a-z\d]+)*$/i;

const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g;
const URL_TOKEN = /(?<=:\/\/)[\w.-]{16,200}(?=:?@)/g;
/** In a query, or in a connection string such as `Server=db;Password=…`. */
const PARAMETER = /(?<=[?&;] ?)([\w.-]{1,40})=([^\s&;#"']+)/g;

export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return [PASSWORD_NAME, CREDENTIAL_NAME, KEY_NAME].some((kind) => kind.test(words)) && !SETTING_NAME.test(words);
}

/** A name such as `LLM_MODEL`, which says that its value is a setting. */
export function isSettingName(name: string): boolean {
  return SETTING_NAME.test(wordsOf(name));
}

/** The secrets in a named value: all of it, going by its name, and any password inside it. */
export function secretsOf(name: string, given: string): string[] {
  const value = given.trim();
  const inside = [
    ...passwordsIn(value)
      .flatMap((password) => [password, percentDecoded(password)])
      .filter(mayBePassword),
    ...(value.match(URL_TOKEN) ?? []).filter(looksRandom),
    ...[...value.matchAll(PARAMETER)].flatMap(([, key = "", part = ""]) => (isSecret(key, part) ? part : [])),
  ];
  return [...new Set([...(isSecret(name, value) ? [value] : []), ...inside])];
}

/** The values to mask in logs, longest first, so that one which contains another is masked whole. */
export function secretValues(env: Record<string, string | undefined>): string[] {
  const values = Object.entries(env).flatMap(([name, value = ""]) => secretsOf(name, value));
  return [...new Set(values)].sort((a, b) => b.length - a.length);
}

export function passwordsIn(urls: string): string[] {
  return urls.match(URL_PASSWORD) ?? [];
}

export function withoutUrlPasswords(text: string): string {
  return text.replace(URL_PASSWORD, "***");
}

/** Whether a part of it keeps changing between digits, small letters and capitals, as a generated key does. */
export function looksRandom(value: string): boolean {
  return (value.match(/[a-z\d]{8,}/gi) ?? []).some((run) => {
    const digitGroups = run.match(/\d+/g)?.length ?? 0;
    const humps = run.match(/[a-z][A-Z]/g)?.length ?? 0;
    return (digitGroups >= 2 && /[a-z]/i.test(run)) || (run.length >= 16 && digitGroups + humps > run.length / 5);
  });
}

function isSecret(name: string, value: string): boolean {
  if (!isSecretName(name) || PLACEHOLDER.test(value)) return false;
  const words = wordsOf(name);
  if (PASSWORD_NAME.test(words)) return mayBePassword(value);
  return (
    value.length >= SHORTEST_SECRET &&
    (CREDENTIAL_NAME.test(words) || !SLUG.test(value) || looksRandom(value) || /\w{16}/.test(value))
  );
}

function mayBePassword(value: string): boolean {
  const isMixed = /[a-z]/i.test(value) && /[^a-z]/i.test(value);
  return value.length >= (isMixed ? SHORTEST_PASSWORD : SHORTEST_SECRET) && !PLACEHOLDER.test(value);
}

/** `dbPassword`, `db.password` and `DB-PASSWORD` all give `DB_PASSWORD`. */
function wordsOf(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z\d]+/g, "_").toUpperCase();
}
