import { createHash } from "node:crypto";
import { UserError } from "../../../../briefs/common/user-error.js";
import { readCheckoutConfig } from "../../../base/git/checkout-config.js";
import type { Repository } from "../../../base/git/repository.js";
import { ignoreUnreachable, type Remote } from "../../../base/remote/remote.js";

/** A file name may have 255 bytes, of which git's `.lock` takes five. GitHub allows as many for all of `refs/heads/NAME`. */
const MOST_BYTES = { part: 250, local: 750, pushed: 244 };

interface Existing {
  name: string;
  /** Where it is, and how to get it out of the way. */
  where: string;
  fix: string;
}

/** The branches that a new one must fit beside: git keeps `a/b` in a folder, so it cannot also have `a`. */
export class Branches {
  private constructor(
    private readonly existing: Existing[],
    private readonly ignoresCase: boolean,
    private readonly isPushed: boolean,
  ) {}

  /** With a `remote`, its branches count too. A team's clones must agree on a name, so there only those count. */
  static async read(repo: Repository, remote?: Remote, { isTeam = false } = {}): Promise<Branches> {
    const tracking = remote?.trackingRef("");
    const { stdout } = await repo.git([
      "for-each-ref",
      "--format=%(refname)",
      "refs/heads/",
      ...(tracking ? [tracking] : []),
    ]);
    const under = (prefix: string): string[] =>
      stdout.split("\n").flatMap((ref) => (ref.startsWith(prefix) ? ref.slice(prefix.length) : []));
    const existing: Existing[] = (isTeam ? [] : under("refs/heads/")).map((name) => ({
      name,
      where: "here",
      fix: "rename that one with `git branch -m`",
    }));
    if (remote && tracking) {
      const fetched = under(tracking);
      const listed = (await remote.branches().catch(ignoreUnreachable)) ?? fetched;
      existing.unshift(...listed.map((name) => ({ name, where: `on ${remote.name}`, fix: "rename that one there" })));
      for (const name of new Set(fetched.filter((each) => each !== "HEAD" && !listed.includes(each))))
        existing.push({ name, where: "among those fetched", fix: `run \`git remote prune ${remote.name}\`` });
    }
    return new Branches(existing, (await readCheckoutConfig(repo)).ignoreCase, remote !== undefined);
  }

  /** `name`, or one like it that git can make. For a name that autobuild chose. */
  fit(name: string): string {
    const digest = createHash("sha256").update(name).digest("hex").slice(0, 4);
    const short = this.isTooLong(name) ? `${[...name].slice(0, 55).join("")}-${digest}` : name;
    const flat = short.replaceAll("/", "-");
    return [short, flat].find((each) => !this.clashOf(each)) ?? `${flat}-${digest}`;
  }

  /** Throws unless the branch exists or can be made. */
  checked(name: string): string {
    if (/\p{Cc}/u.test(name)) {
      const problem = `git cannot make the branch ${JSON.stringify(name)}, because of its control character.`;
      throw new UserError({ code: "bad-branch", problem, fix: 'Name another with "branch".' });
    }
    const clash = this.clashOf(name);
    if (!clash && !this.isTooLong(name)) return name;
    throw new UserError({
      code: "bad-branch",
      problem: clash
        ? `git cannot make the branch ${name}, because there is a branch ${clash.name} ${clash.where}.`
        : `git cannot make the branch ${name}, because its name is too long.`,
      fix: `Name another with "branch"${clash ? `, or ${clash.fix}` : ""}.`,
    });
  }

  private isTooLong(name: string): boolean {
    return (
      Buffer.byteLength(name) > (this.isPushed ? MOST_BYTES.pushed : MOST_BYTES.local) ||
      name.split("/").some((part) => Buffer.byteLength(part) > MOST_BYTES.part)
    );
  }

  private clashOf(name: string): Existing | undefined {
    if (this.existing.some((branch) => branch.name === name)) return undefined;
    const ours = name.split("/");
    return this.existing.find((branch) => {
      const theirs = branch.name.split("/");
      const at = ours.findIndex((part, index) => part !== theirs[index]);
      const [our, their] = [ours[at], theirs[at]];
      return (
        our === undefined || their === undefined || (this.ignoresCase && our.toLowerCase() === their.toLowerCase())
      );
    });
  }
}
