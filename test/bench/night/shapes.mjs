// The plans that a night is played on. Times are in seconds, each of which stands for a minute or two of real work.

import { createHash } from "node:crypto";

const USUAL = { builds: [3, 7], review: 2, gate: 3, setup: 2, gateJobs: 1 };

/** A shape is a function from a source of random numbers to the lines that each line comes after, by position. */
const independent = (count) => () => Array.from({ length: count }, () => []);
const inARow = (count) => () => Array.from({ length: count }, (_, at) => (at > 0 ? [at - 1] : []));

/** Each line comes after one or two of the layer before. */
const layers = (count, width) => (random) =>
  Array.from({ length: count * width }, (_, at) => {
    const pick = () => at - (at % width) - width + Math.floor(random() * width);
    return at < width ? [] : [...new Set([pick(), pick()])];
  });

/** One line forks into `width`, and the line that joins them forks again. */
const diamonds = (count, width) => () => {
  const after = [[]];
  for (let diamond = 0; diamond < count; diamond++) {
    const fork = after.length - 1;
    const sides = Array.from({ length: width }, (_, side) => fork + 1 + side);
    after.push(...sides.map(() => [fork]), sides);
  }
  return after;
};

const GRAPH = { ...USUAL, shape: layers(5, 4), jobs: 6 };

/**
 * `firstTries` names the lines whose first try is red or is rejected. With `sharesFile`, each line also adds a row to
 * the end of one file. `most` has the limits for time and cost.
 */
export const NIGHTS = {
  chain: { ...USUAL, shape: inARow(8), jobs: 4, most: [1.1, 1.05] },
  graph: { ...GRAPH, most: [1.25, 1.05] },
  wide: { ...USUAL, shape: independent(24), jobs: 8, most: [1.2, 1.05] },
  rough: { ...GRAPH, firstTries: { 5: "red", 10: "rejected" }, most: [1.35, 1.1] },
  diamonds: { ...USUAL, shape: diamonds(3, 4), jobs: 6, most: [1.25, 1.05] },
  "slow-reviews": { ...GRAPH, review: 6, gate: 1, most: [1.5, 1.05] },
  "slow-gates": { ...GRAPH, gate: 9, gateJobs: 2, most: [1.75, 1.05] },
  "hot-file": { ...USUAL, shape: independent(8), jobs: 8, sharesFile: true, most: [5, 1.6] },
};

export const EVEN_GATE = { ...USUAL, shape: independent(60), jobs: 8, builds: [2, 4] };

/** A night with its lines drawn. The same seed always gives the same ones. */
export function draw(night, seed) {
  let count = 0;
  const random = () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  const [shortest, longest] = night.builds;
  const lines = night.shape(random).map((after, at) => ({
    id: `t${at}`,
    after: after.map((other) => `t${other}`),
    build: shortest + random() * (longest - shortest),
    firstTry: night.firstTries?.[at] ?? "good",
  }));
  return { ...night, lines };
}

/** Going on from earlier work, after a setback or a conflict, takes this share of a first build. */
export const REWORK = 1 / 3;

/** The seconds of sessions that the work needs, and a wall time that no schedule can beat. */
export function bounds({ lines, jobs, setup, gate, review }) {
  const builtAt = new Map();
  let sessions = 0;
  for (const { id, after, build, firstTry } of lines) {
    const building = firstTry === "good" ? build : build * (1 + REWORK);
    builtAt.set(id, Math.max(0, ...after.map((other) => builtAt.get(other))) + building);
    sessions += building + (firstTry === "rejected" ? 2 : 1) * review;
  }
  const longestChain = Math.max(...builtAt.values()) + Math.max(gate, review);
  return { sessions, wall: setup + Math.max(longestChain, sessions / jobs) };
}
