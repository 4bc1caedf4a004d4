import { setTimeout as delay } from "node:timers/promises";
import PQueue from "p-queue";
import { together } from "../../../briefs/common/together.js";
import { lineKey } from "../../../briefs/plans/fronts.js";
import { isSettled, type Line, unmergedWork } from "../../../machines/line.js";
import { branchName } from "../../base/git/refs.js";
import { targetRef } from "../../base/ledger/delivery-state.js";
import type { Landing, Request } from "../../base/ledger/records.js";
import { type RefUpdate, type Remote, RemoteError } from "../../base/remote/remote.js";
import type { RepoContext } from "../../engine/context.js";
import type { RunningSteps } from "../../engine/running-steps.js";
import { isMergedBranch } from "../delivery/commits/merged-branch.js";
import { type Claim, claimsPrefix, type Holder, readClaim, thisClone, writeClaim } from "./claim.js";
import { claimsWithLostLandings, forgetLandings } from "./lost-landings.js";
import { mirror } from "./mirror.js";
import { publishableLine } from "./publishable-line.js";

/** How often a change is tried again because someone else changed the same claim first. */
const TRIES = 5;
/** How long the remote gets to finish a push that it shows only a part of. */
const SETTLING_MS = 1_000;

/** A claim as the remote last had it, with the commit that holds it. */
interface RemoteClaim {
  oid: string;
  claim: Claim;
}

/**
 * The clones that share a plan. The remote has their branch, which is every clone's tip, and one ref per line that
 * says who holds it. Each is changed only by compare-and-swap.
 */
export class Team {
  private readonly queue = new PQueue({ concurrency: 1 });
  private readonly remoteClaims = new Map<string, RemoteClaim>();
  private readonly prefix: string;
  private readonly branch: string;
  /** Work that a fetch started but could not await, since it needs the queue that the fetch was holding. */
  private readonly followUps: Promise<void>[] = [];
  private unexplainedRefusals = 0;
  /** The branch's head, as last fetched. Unset until someone has landed a line. */
  private head: string | undefined;

  constructor(
    private readonly place: RepoContext,
    private readonly remote: Remote,
    private readonly steps: RunningSteps,
    private readonly me: Holder,
  ) {
    const { record } = place.run;
    this.branch = branchName(targetRef(record, "branch"));
    this.prefix = claimsPrefix(this.branch, record.plan.goal);
  }

  static async join(place: RepoContext, steps: RunningSteps): Promise<Team> {
    return new Team(place, place.remote, steps, await thisClone(place.repo));
  }

  holds(id: string): boolean {
    return this.holderOf(id)?.id === this.me.id;
  }

  holderOf(id: string): Holder | undefined {
    return this.remoteClaims.get(id)?.claim.holder;
  }

  /** Takes in what the others have done, and sees every follow-up to its end. No line's step may wait for this. */
  async sync(): Promise<void> {
    try {
      await this.queue.add(() => this.fetch());
    } finally {
      while (this.followUps.length > 0) await together(this.followUps.splice(0));
    }
  }

  /** Tells whether the line is now ours. No work on it starts before that. */
  claim(id: string, { evenIfSettled = false } = {}): Promise<boolean> {
    return this.queue.add(async () => {
      const before = this.remoteClaims.get(id)?.claim;
      if (before?.holder) return this.holds(id);
      const line = this.place.run.line(id);
      // Another clone may have merged it while this waited its turn.
      if (isSettled(line) && !evenIfSettled) return false;
      if (before?.notes) this.place.executor.writeNotes(id, before.notes);
      if (!(await this.pushClaims([[id, { ...(await this.claimFor(id, line)), holder: this.me }]]))) return false;
      this.takeRequests(id, before?.inbox ?? []);
      return true;
    });
  }

  /** Shares where a line of ours stands, with its work and notes. A settled line is let go of, like a released one. */
  publish(id: string, { release = false } = {}): Promise<void> {
    return this.editClaim(id, async (claim) => {
      const line = this.place.run.line(id);
      const holder = release || isSettled(line) ? undefined : this.me;
      // Publishing an unchanged line would renew its time, and hide that the claim has gone stale.
      const isUnchanged = holder && claim?.line.step === line.step && claim.inbox.length === 0;
      return this.holds(id) && !isUnchanged ? { ...(await this.claimFor(id, line)), holder } : undefined;
    });
  }

  /** Frees a line that another clone holds, as that clone last published it. */
  async free(id: string): Promise<void> {
    await this.editClaim(id, async (claim) => claim?.holder && { ...claim, holder: undefined, at: Date.now() });
    // What was left for that clone is carried out here: nobody would claim a line whose answer still lies unread.
    if (this.remoteClaims.get(id)?.claim.inbox.length && (await this.claim(id)))
      this.takeRequests(id, [{ type: "release", line: id, done: false }]);
  }

  /** Leaves a request for the clone that holds the line, and tells which that is. It may just have let go. */
  async forward(request: Request & { line: string }): Promise<Holder | undefined> {
    let holder: Holder | undefined;
    await this.editClaim(request.line, async (claim) => {
      holder = claim?.holder;
      return claim?.holder && { ...claim, inbox: [...claim.inbox, request] };
    });
    return holder;
  }

  async passCheckpoint(milestone: string): Promise<void> {
    const { repo } = this.place;
    const to = await repo.commit({ tree: await repo.emptyTree(), parents: [], message: `Passed by ${this.me.name}` });
    // If the ref is there already, someone else has passed it, which is as good.
    await this.remote.push([{ ref: `${this.prefix}/checkpoints/${milestone}`, from: undefined, to }]);
  }

  branchUpdate(to: string): RefUpdate {
    return { ref: `refs/heads/${this.branch}`, from: this.head, to };
  }

  /** Moves the branch from `base` and settles these lines, all at once. False if someone else came first. */
  push(base: string, landings: Landing[], settled: [id: string, line: Line][], onPushed: () => void): Promise<boolean> {
    return this.queue.add(async () => {
      if (base !== this.place.run.record.tip || !settled.every(([id]) => this.holds(id))) return false;
      const claims: [string, Claim][] = [];
      for (const [id, line] of settled) {
        const claim = await this.claimFor(id, line);
        claims.push([id, { ...claim, landings: [...claim.landings, ...landings.filter((each) => each.line === id)] }]);
      }
      const to = landings.at(-1)?.commit;
      const isPushed = await this.pushClaims(claims, to ? [this.branchUpdate(to)] : []);
      if (!isPushed) return false;
      this.head = to ?? this.head;
      onPushed();
      return true;
    });
  }

  private editClaim(id: string, edit: (claim: Claim | undefined) => Promise<Claim | undefined>): Promise<void> {
    return this.queue.add(async () => {
      for (let round = 0; round < TRIES; round++) {
        const claim = await edit(this.remoteClaims.get(id)?.claim);
        if (!claim || (await this.pushClaims([[id, claim]]))) return;
      }
      throw new Error(`The claim on "${id}" keeps changing on the remote.`);
    });
  }

  /** Pushes claims by compare-and-swap. If another clone came first, it fetches that clone's and returns false. */
  private async pushClaims(claims: [id: string, claim: Claim][], others: RefUpdate[] = []): Promise<boolean> {
    const written = new Map<string, RemoteClaim>();
    for (const [id, claim] of claims)
      written.set(id, { claim, oid: await writeClaim(this.place.repo, claim, unmergedWork(claim.line)?.commit) });
    const updates = [...written].map(([id, { oid }]) => ({
      ref: `${this.prefix}/lines/${id}`,
      from: this.remoteClaims.get(id)?.oid,
      to: oid,
    }));
    if (!(await this.remote.push([...others, ...updates]))) {
      const seen = (): string => `${this.head} ${claims.map(([id]) => this.remoteClaims.get(id)?.oid)}`;
      const before = seen();
      await this.fetch();
      // The winner's push may still be under way. If nobody has won, the remote refuses for some reason of its own.
      this.unexplainedRefusals = seen() === before ? this.unexplainedRefusals + 1 : 0;
      if (this.unexplainedRefusals >= TRIES) throw new RemoteError(this.remote.name, "it turns down every push");
      return false;
    }
    this.unexplainedRefusals = 0;
    for (const [id, known] of written) this.remoteClaims.set(id, known);
    for (const [id, { claim }] of written)
      if (claim.holder?.id !== this.me.id && !isSettled(claim.line)) mirror(this.place, id, claim);
    this.noteHolders();
    return true;
  }

  private async claimFor(id: string, line: Line): Promise<Claim> {
    const { run } = this.place;
    const { landings = [] } = this.remoteClaims.get(id)?.claim ?? {};
    const key = lineKey(run.record.plan.goal, run.spec(id));
    return { ...(await publishableLine(this.place, id, line)), key, at: Date.now(), inbox: [], landings };
  }

  private async fetch(isRetry = false): Promise<void> {
    const { run, repo } = this.place;
    const copy = run.ref("team");
    await this.remote.fetch([this.branch], [`+${this.prefix}/*:${copy}/*`]);
    const { stdout } = await repo.git(["for-each-ref", "--format=%(objectname) %(refname)", copy]);
    const refs = stdout.split("\n").map((row) => row.replace(` ${copy}/`, " ").split(/[ /]/));
    this.head = await repo.resolve(this.remote.trackingRef(this.branch));
    const passed = refs.flatMap(([, kind, name = ""]) =>
      kind === "checkpoints" && !run.record.approved.includes(name) ? name : [],
    );
    if (this.head && this.head !== run.record.tip && !(await isMergedBranch(repo, this.head, run.record.origin)))
      await this.place.tip.adopt(this.head);
    if (passed.length > 0) run.passCheckpoints(passed);

    const listed = new Set(refs.flatMap(([, kind, id]) => (kind === "lines" ? id : [])));
    for (const id of run.lines.keys()) if (!listed.has(id)) this.forget(id);
    const changed = new Map<string, RemoteClaim>();
    for (const [oid = "", kind, id = ""] of refs) {
      if (kind === "lines" && run.lines.has(id) && this.remoteClaims.get(id)?.oid !== oid)
        changed.set(id, { oid, claim: await readClaim(repo, oid, `${this.prefix}/lines/${id}`) });
    }
    const claims = [...changed.values()].map(({ claim }) => claim);
    const lost = await claimsWithLostLandings(repo, run.record.tip, claims);
    // The remote changes its refs one by one, so it can show a line as merged a moment before the branch has it.
    if (lost.length > 0 && !isRetry) return delay(SETTLING_MS).then(() => this.fetch(true));
    await forgetLandings(repo, run.record.tip, lost);
    for (const [id, known] of changed) this.takeUpClaim(id, known);
    this.noteHolders();
  }

  private takeUpClaim(id: string, { oid, claim }: RemoteClaim): void {
    const { run } = this.place;
    const [before, wasOurs] = [this.remoteClaims.get(id), this.holds(id)];
    this.remoteClaims.set(id, { oid, claim });
    if (this.holds(id)) this.takeInbox(id, claim.inbox.slice(wasOurs ? before?.claim.inbox.length : 0));
    else if (!wasOurs) mirror(this.place, id, claim);
    else {
      // A push of ours may have arrived although its answer did not.
      if (claim.line.state !== "merged" || claim.line.work?.commit !== run.line(id).work?.commit)
        run.warn("claim-lost", `The claim on ${id} was freed by force. The work done here stays in this clone's refs.`);
      this.followUp(this.steps.pause([id], () => mirror(this.place, id, this.remoteClaims.get(id)?.claim ?? claim)));
    }
  }

  /** A line with no ref is free, also when someone has deleted it. */
  private forget(id: string): void {
    const line = this.place.run.line(id);
    if (line.state === "claimed" && !line.attempt) mirror(this.place, id, { line: { ...line, stuck: undefined } });
    this.remoteClaims.delete(id);
  }

  private takeRequests(id: string, requests: Request[]): void {
    for (const request of requests) this.place.run.ledger.addRequest({ ...request, line: id } as Request);
  }

  private takeInbox(id: string, inbox: Request[]): void {
    this.takeRequests(id, inbox);
    // The inbox is emptied at once, so that a restart does not carry it out again. A settled line is let go of.
    if (inbox.length > 0 || isSettled(this.place.run.line(id))) this.followUp(this.publish(id));
  }

  private followUp(work: Promise<void>): void {
    // Its failure is raised by the next `sync`.
    work.catch(() => {});
    this.followUps.push(work);
  }

  private noteHolders(): void {
    const held = [...this.remoteClaims].flatMap(([id, { claim }]) =>
      claim.holder ? [[id, { name: claim.holder.name, isMine: this.holds(id), at: claim.at }]] : [],
    );
    this.place.run.update({ holders: Object.fromEntries(held) });
  }
}
