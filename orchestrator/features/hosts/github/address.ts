import { together } from "../../../../briefs/common/together.js";
import { UserError } from "../../../../briefs/common/user-error.js";
import type { Repository } from "../../../base/git/repository.js";

const URL_FORM = /^(?<scheme>[a-z+]+):\/\/(?:[^/]*@)?(?<host>\w[\w.-]*)(?::\d+)?\/(?<path>.+)$/i;
const SCP_FORM = /^(?:[^/@]+@)?(?<host>\w[\w.-]*):\/?(?<path>[^/].*)$/;
const OWNER_AND_NAME = /^(?<owner>[\w.-]+)\/(?<name>[\w.-]+?)(?:\.git)?\/?$/;
const SSH_TIMEOUT_MS = 10_000;

export interface Address {
  host: string;
  owner: string;
  name: string;
}

/** The repository that a remote is. Left to itself, `gh` would prefer one named `upstream` to the one that we push to. */
export async function addressOf(repo: Repository, remote: string): Promise<Address> {
  const ask = async (...args: string[]): Promise<string> =>
    (await repo.git(args, { asUser: true, allow: [1, 2, 128] })).stdout.trim();
  // `insteadOf` may spell a short name out, or lead to a mirror on disk.
  const urls = await together([ask("remote", "get-url", remote), ask("config", "--get", `remote.${remote}.url`)]);
  for (const url of urls) {
    const { scheme = "ssh", host, path = "" } = (URL_FORM.exec(url) ?? SCP_FORM.exec(url))?.groups ?? {};
    const { owner, name } = OWNER_AND_NAME.exec(path)?.groups ?? {};
    if (!host || !owner || !name) continue;
    const real = scheme.includes("ssh") ? await behindAlias(host) : host;
    return { host: real.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, ""), owner, name };
  }
  throw new UserError({
    code: "not-github",
    problem: `This repository has no remote named ${remote} that is on GitHub.`,
    fix: `Give ${remote} an address such as https://github.com/OWNER/NAME.git, or deliver another way.`,
  });
}

/** People with two accounts name the host in their ssh config. `-G` only reads that, and connects to nothing. */
async function behindAlias(host: string): Promise<string> {
  const { execa } = await import("execa");
  const { stdout = "" } = await execa("ssh", ["-G", host], { reject: false, stdin: "ignore", timeout: SSH_TIMEOUT_MS });
  return /^hostname (\S+)$/m.exec(stdout)?.[1] ?? host;
}
