import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import { UserError } from "../../../briefs/common/user-error.js";

/** The files at the root of the user's checkout, as detection sees them. */
export class RootFiles {
  readonly #root: string;
  readonly #texts = new Map<string, string>();
  readonly files: string[];

  constructor(root: string) {
    this.#root = root;
    this.files = readdirSync(root, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .map(({ name }) => name)
      .sort();
  }

  has(path: string): boolean {
    return existsSync(join(this.#root, path));
  }

  /** Whether a worktree will have it too: libraries often ignore their lockfile. */
  isInWorktrees(name: string): boolean {
    return this.files.includes(name) && !ignore().add(this.text(".gitignore")).ignores(name);
  }

  /** Empty for a file that is missing or unreadable: it is evidence of nothing. */
  text(name: string): string {
    if (!this.files.includes(name)) return "";
    if (!this.#texts.has(name)) this.#texts.set(name, textOrNothing(join(this.#root, name)));
    return this.#texts.get(name) ?? "";
  }

  /** A manifest's content. A broken one is refused, since detecting nothing would leave the work unverified. */
  parse<Manifest>(name: string, parser: (text: string) => Manifest): Manifest {
    try {
      return parser(this.text(name));
    } catch (cause) {
      throw new UserError({
        code: "unreadable-manifest",
        problem: `${join(this.#root, name)} cannot be parsed, so the project's commands cannot be detected.`,
        fix: 'Correct the file, or set "verify" and "setup" in autobuild.yaml.',
        cause,
      });
    }
  }
}

function textOrNothing(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch {
    return "";
  }
}
