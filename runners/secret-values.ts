const SECRET_NAME =
  /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|PAT)(_|$)|(TOKEN|PASSWORD)$/i;
const NAMES_SOMETHING_ELSE = /^GIT_CONFIG_KEY_|_(FILE|PATH|DIR|URL|NAME)$/i;
/** Masking a shorter value, such as "1" or "true", would garble logs and hide nothing. */
export const SHORTEST_SECRET = 8;

/** The values to mask in logs, longest first, so that one which contains another is masked whole. */
export function secretValues(env: Record<string, string | undefined>): string[] {
  const values = Object.entries(env)
    .filter(([name]) => SECRET_NAME.test(name) && !NAMES_SOMETHING_ELSE.test(name))
    .map(([, value]) => value?.trim() ?? "")
    .filter((value) => value.length >= SHORTEST_SECRET);
  return [...new Set(values)].sort((a, b) => b.length - a.length);
}
