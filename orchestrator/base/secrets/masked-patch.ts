import type { Settings } from "../../../briefs/settings/settings.js";
import type { Work } from "../../../machines/line.js";
import { patchBytes } from "../git/diff.js";
import { fileEdits } from "../git/file-edits.js";
import type { Repository } from "../git/repository.js";
import { Secrets } from "./secrets.js";

/** The patch of work that has not merged, which may have been sent back for holding a secret. */
export async function maskedPatch(
  repo: Repository,
  settings: Settings,
  { baseline, commit }: Work,
  options: string[],
): Promise<Buffer> {
  const secrets = await Secrets.of(repo, settings);
  let isBinaryUnsafe = false;
  for await (const { path, strings } of fileEdits(repo, await repo.changes(baseline, commit))) {
    if ((await secrets.find(`${path}\n${strings}`)).length > 0) isBinaryUnsafe = true;
  }
  // A binary patch cannot be masked, so it is left out.
  const safe = isBinaryUnsafe ? options.filter((option) => option !== "--binary") : options;
  return secrets.scrubBytes(await patchBytes(repo, baseline, commit, safe));
}
