import { tmpdir } from "node:os";
import PQueue from "p-queue";
import { together } from "../../briefs/common/together.js";
import { findCopies } from "../base/git/ignored-files.js";
import type { Repository } from "../base/git/repository.js";
import { remoteOf } from "../base/ledger/delivery-state.js";
import type { Ledger } from "../base/ledger/ledger.js";
import { lockPathIn } from "../base/ledger/ledger.js";
import { placesOf } from "../base/ledger/places.js";
import type { RunState } from "../base/ledger/run-state.js";
import { Remote } from "../base/remote/remote.js";
import { Secrets } from "../base/secrets/secrets.js";
import { stateFolder } from "../base/state-folder.js";
import type { Team } from "../features/team/team.js";
import { Agents } from "../work/agents.js";
import { commandRunner } from "../work/command-runner.js";
import { Pool } from "../work/worktrees/pool.js";
import type { SlotConfig } from "../work/worktrees/slot-config.js";
import { Gates } from "./gates/gates.js";
import { TipHealth } from "./gates/tip-health.js";
import { Limits } from "./limits.js";
import { Tripwire } from "./tripwire.js";

/** What a controller's steps work with, in one repository. */
export interface RepoContext {
  run: RunState;
  repo: Repository;
  pool: Pool;
  gates: Gates;
  health: TipHealth;
  agents: Agents;
  limits: Limits;
  tripwire: Tripwire;
  secrets: Secrets;
  remote: Remote;
  team?: Team | undefined;
  /** One for each repository of the run, the home one first. */
  all: RepoContext[];
  /** That of the repository which a line changes. */
  of(line: string): RepoContext;
  /** Whatever moves a tip does so in this queue, one at a time. */
  tipQueue: PQueue;
  /** Locks that every run of the repository shares. */
  lockPath(name: string): string;
}

export async function openWorkshop(
  home: Repository,
  ledger: Ledger,
  state: RunState,
  signal: AbortSignal,
): Promise<RepoContext> {
  const places = await together(
    placesOf(state.record).map(async ([name, { checkout, settings }]) => {
      const repo = name === undefined ? home : await home.neighbour(checkout);
      return { repo, run: state.in(name), copies: await findCopies(repo, settings.copy) };
    }),
  );
  const all: RepoContext[] = [];
  const common = {
    all,
    of: (line: string): RepoContext => all.find(({ run }) => run.isHere(line)) as RepoContext,
    secrets: new Secrets(places.map(({ repo, copies }) => ({ checkout: repo.root, copies }))),
    limits: new Limits(state, [stateFolder(), ledger.folder, tmpdir()]),
    agents: new Agents(home.root, state.settings),
    tipQueue: new PQueue({ concurrency: 1 }),
    lockPath: (name: string): string => lockPathIn(home, name),
  };
  const gateQueue = new PQueue({ concurrency: state.settings.gateJobs });
  const slotConfigs: SlotConfig[] = places.map(({ repo, run, copies }, at) => ({
    repo,
    ledger,
    copies,
    get settings() {
      return run.settings;
    },
    neighbours: () =>
      places.flatMap((other, index) =>
        index === at ? [] : { slotConfig: slotConfigs[index] as SlotConfig, tip: other.run.record.tip },
      ),
    run: commandRunner({ repo, run, ...common }),
    warn: (text, output) => run.warn(text, output),
  }));
  for (const [at, { repo, run }] of places.entries()) {
    const pool = new Pool(
      slotConfigs[at] as SlotConfig,
      places.map((each) => each.repo),
    );
    const gates = new Gates({ run, repo, pool, ...common }, gateQueue);
    const health = new TipHealth({ run, repo, gates }, signal);
    const tripwire = new Tripwire(repo, run, common.secrets.mask, ledger);
    all.push({
      ...common,
      run,
      repo,
      pool,
      gates,
      health,
      tripwire,
      remote: new Remote(repo, remoteOf(run.settings), signal),
    });
  }
  const place = all[0] as RepoContext;
  if (state.settings.team) place.team = await (await import("../features/team/team.js")).Team.join(place);
  return place;
}
