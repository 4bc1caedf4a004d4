import { together } from "../../../../briefs/common/together.js";
import { UserError } from "../../../../briefs/common/user-error.js";
import type { Repository } from "../../../base/git/repository.js";
import { GitError } from "../../../base/git/run-git.js";
import { Remote } from "../../../base/remote/remote.js";

const URL_FORM = /^(?<scheme>[a-z+]+):\/\/(?:[^/]*@)?(?<host>\w[\w.-]*)(?::\d+)?\/(?<path>.+)$/i;
const SCP_FORM = /^(?:[^/@]+@)?(?<host>\w[\w.-]*):\/?(?<path>[^/].*)$/;
const OWNER_AND_NAME = /^(?<owner>[\w.-]+)\/(?<name>[\w.-]+?)(?:\.git)?\/?$/;
const SSH_TIMEOUT_MS = 10_000;

export interface Address {
  host: string;
  owner: string;
  name: string;
}

/** The GitHub repository that a remote points to. Left to itself, `gh` would prefer one named `upstream` to the one that we push to. */
export async function addressOf(repo: Repository, remote: string): Promise<Address> {
  // `insteadOf` may spell a short name out, or lead to a mirror on disk.
  const urls = await together([
    new Remote(repo, remote).url("fetch").catch(asNoUrl),
    repo.git(["config", "--get", `remote.${remote}.url`], { allow: [1] }).then(({ stdout }) => stdout.trim()),
  ]);
  for (const url of urls) {
    const { scheme = "ssh", host, path = "" } = (URL_FORM.exec(url) ?? SCP_FORM.exec(url))?.groups ?? {};
    const { owner, name } = OWNER_AND_NAME.exec(path)?.groups ?? {};
    if (!host || !owner || !name) continue;
    const real = scheme.includes("ssh") ? await resolveSshAlias(host) : host;
    return { host: real.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, ""), owner, name };
  }
  throw new UserError({
    code: "not-github",
    problem: `This repository has no remote named ${remote} that is on GitHub.`,
    fix: `Give ${remote} an address such as https://github.com/OWNER/NAME.git, or deliver another way.`,
  });
}

function asNoUrl(error: unknown): string {
  if (error instanceof GitError) return "";
  throw error;
}

/** People with two accounts name the host in their ssh config. `-G` only reads that, and connects to nothing. */
async function resolveSshAlias(host: string): Promise<string> {
  const { execa } = await import("execa");
  const { stdout = "" } = await execa("ssh", ["-G", host], { reject: false, stdin: "ignore", timeout: SSH_TIMEOUT_MS });
  return /^hostname (\S+)$/m.exec(stdout)?.[1] ?? host;
}
