import { setTimeout as delay } from "node:timers/promises";
import type { Repository } from "../../../orchestrator/base/git/repository.js";
import type { Executor } from "../../../orchestrator/work/executor.js";
import { fakeExecutor } from "../fake-executor.js";
import { chance, SHARED_FILE, type Story } from "./story.js";

export type World = ReturnType<typeof worldOf>;

/**
 * Agents and gates that act a story out, and note what they saw. They outlive each controller.
 * A line's file has one row: its quality, the number of the try, and the lines that its builder had in sight.
 */
export function worldOf(story: Story, repo: Repository) {
  const specs = new Map(story.lines.map((spec) => [spec.id, spec]));
  const tries = new Map<string, number>();
  const gated = new Set<string>();
  /** "TREE COMMAND" of each gate whose last run there was green. */
  const passed = new Set<string>();
  /** "LINE ROW" of each file that a reviewer has approved. */
  const approved = new Set<string>();
  const trace: string[] = [];
  const faults: string[] = [];
  const busy = { jobs: 0, gateJobs: 0 };

  /** By path, the rows of each file. */
  async function read(treeish: string): Promise<Record<string, string[]>> {
    const files = {};
    for (const match of (await repo.git(["grep", "-e", "", treeish])).stdout.trimEnd().split("\n")) {
      const [, path, row] = match.split(":");
      files[path] = [...(files[path] ?? []), row];
    }
    return files;
  }

  /** The line that makes a tree red, if any does. */
  function redLine(files: Record<string, string[]>): string | undefined {
    const words = (id: string) => files[id]?.[0].split(" ") ?? [];
    const clashes = (a: string, b?: string) => b in files && !words(a).includes(b) && !words(b).includes(a);
    return story.lines.find(
      ({ id, clashesWith }) => id in files && (words(id)[0] === "red" || clashes(id, clashesWith)),
    )?.id;
  }

  /** Work takes a while, so that steps overlap in many ways. Nothing depends on how long. */
  async function work(limit: keyof typeof busy, ms: number, signal: AbortSignal): Promise<void> {
    if (++busy[limit] > story.settings[limit]) faults.push(`More than ${story.settings[limit]} ${limit} are at work.`);
    await delay(ms, undefined, { signal }).catch(() => {});
    busy[limit]--;
  }

  function review(id: string, files: Record<string, string[]>) {
    const [row] = files[id];
    if (row.startsWith("rejected")) return { result: { verdict: "reject", findings: [{ text: "It is wrong." }] } };
    approved.add(`${id} ${row}`);
    return { result: { verdict: "approve" } };
  }

  function build(id: string, files: Record<string, string[]>) {
    const spec = specs.get(id);
    const count = tries.get(id) ?? 0;
    tries.set(id, count + 1);
    const quality = spec.faults[spec.isHopeless ? count % spec.faults.length : count] ?? "good";
    const inSight = Object.keys(files).filter((path) => specs.has(path) && path !== id);
    const rows = new Set([...(files[SHARED_FILE] ?? []).filter((row) => specs.has(row)), id]);
    const shared = spec.sharesFile ? { [SHARED_FILE]: `${[...rows].join("\n")}\n` } : {};
    return { writes: { [id]: `${[quality, count, ...inSight].join(" ")}\n`, ...shared } };
  }

  const agentOn =
    (tree: string) =>
    async ({ line: id, brief: { role } }, signal: AbortSignal) => {
      const files = await read(tree);
      trace.push(`${role} ${id} on ${JSON.stringify(files)}`);
      for (const other of specs.get(id).after)
        if (!(other in files)) faults.push(`A ${role} session of ${id} lacks the work of ${other}.`);
      await work("jobs", story.sessionMs * chance(story.seed, role, id, tries.get(id)), signal);
      if (signal.aborted) return {};
      return role === "review" ? review(id, files) : build(id, files);
    };

  const gateOn = (commit: string, signal: AbortSignal) => async (command: string) => {
    const [tree, files] = [await repo.treeOf(commit), await read(commit)];
    const key = `${tree} ${command}`;
    await work("gateJobs", story.gateMs * chance(story.seed, key), signal);
    signal.throwIfAborted();
    const flakes = !gated.has(key) && chance(story.seed, "flake", key) < story.flakiness;
    const isGreen = !flakes && !(command === "test" && redLine(files));
    gated.add(key);
    passed[isGreen ? "add" : "delete"](key);
    trace.push(`${command} ${isGreen ? "passes" : flakes ? "flakes" : "fails"} on ${JSON.stringify(files)}`);
    return isGreen;
  };

  const executor: Executor = {
    ...fakeExecutor(repo, {}).executor,
    session: (job, ...rest) => fakeExecutor(repo, { agent: agentOn(job.tree) }).executor.session(job, ...rest),
    async gates(job, signal, onEvent) {
      const result = await fakeExecutor(repo, { gate: gateOn(job.commit, signal) }).executor.gates(
        job,
        signal,
        onEvent,
      );
      if (!result.failure || story.redNames === "nobody") return result;
      const anyLine = story.lines[Math.floor(chance(story.seed, await repo.treeOf(job.commit)) * story.lines.length)];
      const named = story.redNames === "the culprit" ? redLine(await read(job.commit)) : anyLine.id;
      return { ...result, failure: { ...result.failure, output: `There is an error in ${named}.` } };
    },
  };
  return { executor, read, redLine, passed, approved, trace, faults };
}
