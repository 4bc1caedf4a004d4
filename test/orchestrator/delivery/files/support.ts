import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import {
  deliverFiles,
  forgetJournal,
  previewFiles,
} from "../../../../orchestrator/features/delivery/files/deliver-files.js";
import { tempRepo } from "../../../support/temp-repo.js";
import { commitAside, type Edits, open } from "../../git/support.js";

export const MENU = "soup\nbread\nsalad\ntea\n";

/** Everything in a checkout but git's own folder: kind, permissions and bytes, by path. */
export function disk(root: string, folder = ""): Record<string, string> {
  const found: Record<string, string> = {};
  for (const name of readdirSync(join(root, folder))) {
    const path = join(folder, name);
    if (path === ".git") continue;
    const file = join(root, path);
    const stats = lstatSync(file);
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) found[path] = `-> ${readlinkSync(file)}`;
    else if (stats.isDirectory()) Object.assign(found, { [`${path}/`]: mode }, disk(root, path));
    else found[path] = `${mode} ${stats.size > 1e6 ? stats.size : readFileSync(file, "latin1")}`;
  }
  return found;
}

export const journalOf = (root: string) => ({
  file: join(root, ".git/autobuild/journal"),
  ref: "refs/autobuild/files",
});

/** A user's repository with `files` committed, and finished `work` that is yet to be delivered. */
export function story(files: Record<string, string | Buffer>, work: Edits) {
  const user = tempRepo(files);
  const base = user.git("rev-parse", "HEAD");
  const target = commitAside(user, base, work);
  const repo = open(user);
  const journal = journalOf(user.root);
  const deliver = async (request = {}) => {
    const outcome = await deliverFiles(repo, { base, target, journal, ...request });
    forgetJournal(journal);
    return outcome;
  };
  return {
    user,
    repo,
    base,
    target,
    journal,
    deliver,
    preview: () => previewFiles(repo, { base, target }),
    undo: () => deliver({ base: target, target: base }),
    /** Checks that the delivery is held and writes nothing, and gives the reasons by path. */
    async held(request = {}) {
      const before = disk(user.root);
      const { status, changes } = await deliver(request);
      expect(status).toBe("held");
      expect(disk(user.root)).toEqual(before);
      return Object.fromEntries(
        changes.filter(({ action }) => action === "conflict").map(({ path, why }) => [path, why]),
      );
    },
  };
}
