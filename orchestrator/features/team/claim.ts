import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { UserError } from "../../../briefs/common/user-error.js";
import type { Line } from "../../../machines/line.js";
import type { Repository } from "../../base/git/repository.js";
import type { Landing, Request } from "../../base/ledger/records.js";
import { ledgerFolder } from "../../base/storage/paths.js";
import { commitConfigOf } from "../delivery/commits/commit-config.js";

const FORMAT = 1;

export interface Holder {
  /** Names one clone. */
  id: string;
  name: string;
}

/** What a team knows about a line. It is the message of the commit that the line's ref points to on the remote. */
export interface Claim {
  /** Unset when the line is free, or settled. */
  holder?: Holder | undefined;
  /** When the claim last changed. */
  at: number;
  /** The line's key in the plan of the clone that wrote the claim. */
  key: string;
  line: Line;
  notes?: string | undefined;
  /** What people at other clones have asked of it, for its holder to carry out. */
  inbox: Request[];
  /** Each time that it reached the branch or was taken back out, oldest first. */
  landings: Landing[];
}

// Whoever can write a claim can also push to the branch. So only what ends up in a git argument is checked.
const oid = z.string().regex(/^[0-9a-f]{40,64}$/);
const Stored = z.looseObject({
  format: z.number(),
  at: z.number(),
  holder: z.object({ id: z.string(), name: z.string() }).optional(),
  inbox: z.array(z.looseObject({ type: z.enum(["tell", "retry", "drop", "approve"]) })),
  line: z.looseObject({
    state: z.string(),
    work: z.looseObject({ baseline: oid, commit: oid }).optional(),
    reviews: z.array(z.looseObject({ commit: oid })),
  }),
  landings: z.array(z.looseObject({ parent: oid, commit: oid })),
});

/** Writes a claim as a commit, whose parent is the line's work if that is to be published along with it. */
export async function writeClaim(repo: Repository, claim: Claim, work?: string): Promise<string> {
  const message = `Claim\n\n${JSON.stringify({ format: FORMAT, nonce: randomUUID(), ...claim })}`;
  return repo.commit({ tree: await repo.emptyTree(), parents: work ? [work] : [], message });
}

export async function readClaim(repo: Repository, commit: string, ref: string): Promise<Claim> {
  const text = (await repo.read(commit))?.toString() ?? "";
  try {
    const { format, ...claim } = Stored.parse(JSON.parse(text.slice(text.indexOf("\n\n{"))));
    if (format === FORMAT) return claim as unknown as Claim;
  } catch {}
  throw new UserError({
    code: "unreadable-claim",
    problem: `The claim ${ref} on the remote is not in a form that this autobuild reads.`,
    fix: "Upgrade autobuild, so that the whole team has the same version.",
  });
}

/** Every clone derives the same ref prefix for a plan's claims. */
export function claimsPrefix(branch: string, goal: string): string {
  return `refs/autobuild/teams/${createHash("sha256").update(`${branch}\n${goal.trim()}`).digest("hex").slice(0, 16)}`;
}

export async function thisClone(repo: Repository): Promise<Holder> {
  const path = join(ledgerFolder(repo.commonDir), "clone-id");
  if (!existsSync(path)) writeFileSync(path, randomUUID());
  // A copy of the folder has the same file, and is another clone all the same.
  const id = createHash("sha256")
    .update(`${readFileSync(path)} ${repo.root}`)
    .digest("hex")
    .slice(0, 16);
  return { id, name: `${(await commitConfigOf(repo)).author.replace(/ <.*/, "")} on ${hostname()}` };
}
