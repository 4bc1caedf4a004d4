import { createHash } from "node:crypto";

/** A number from 0 up to 1 that depends only on `keys`, so that the order in which things happen changes no draw. */
export const chance = (...keys: unknown[]) =>
  createHash("sha256").update(keys.join(" ")).digest().readUInt32BE() / 2 ** 32;

export const GATES = ["lint", "test"];
export const SHARED_FILE = "shared";

export type Story = ReturnType<typeof storyOf>;

/** A plan, and all that goes wrong in it. */
export function storyOf(seed: number, mostLines: number) {
  let draws = 0;
  const random = () => chance(seed, draws++);
  const upTo = (most: number) => Math.floor(random() * (most + 1));
  const oneOf = <Item>(...items: Item[]) => items[upTo(items.length - 1)];
  const [density, trouble, sharing] = [oneOf(0.3, 0.7, 1), oneOf(0.1, 0.3, 0.5), oneOf(0, 0, 0.5)];

  const lines = Array.from({ length: 3 + upTo(mostLines - 3) }, (_, at) => {
    const earlier = () => `l${Math.max(0, at - 1 - upTo(2))}`;
    const parents = at > 0 && random() < density ? 1 + upTo(1) : 0;
    return {
      id: `l${at}`,
      after: [...new Set(Array.from({ length: parents }, earlier))],
      /** What is wrong with its first tries. A hopeless line repeats them for ever. */
      faults: Array.from({ length: random() < trouble ? oneOf(1, 1, 2) : 0 }, () => oneOf("red", "rejected")),
      isHopeless: random() < 0.15,
      /** It adds a row to the end of the shared file, and so conflicts with others that do. */
      sharesFile: random() < sharing,
      /** The two are red together, unless one of them was written with the other in sight. */
      clashesWith: at > 0 && random() < trouble / 2 ? earlier() : undefined,
    };
  });
  const settings = {
    jobs: 1 + upTo(4),
    gateJobs: oneOf(1, 1, 2, 3),
    ahead: oneOf(0, 1, 2, 2, 3),
    earlyReview: random() < 0.8,
    attempts: 4,
  };
  /** How each controller but the last ends, and after how many events. */
  const endings = Array.from({ length: oneOf(0, 1, 2, 3) }, () => ({
    how: oneOf("stop", "kill"),
    after: 1 + upTo(6 * lines.length),
  }));
  /** The share of trees on which a gate is red once, for no reason. */
  const flakiness = oneOf(0, 0, 0.15);
  const times = { gateMs: oneOf(5, 60, 200), sessionMs: oneOf(5, 60, 200) };
  /** Whose file a red gate's output names. */
  const redNames = oneOf("nobody", "the culprit", "any line");
  /** How much faster than real time the engine's clock runs. Only slow gates let reviews start early, or overrun. */
  const speed = oneOf(1, 100, 100, 2_000);
  return { seed, lines, settings, endings, flakiness, redNames, speed, ...times };
}

/** The lines that must merge: those that are right in the end, and come after no line that never is. */
export function correctLines({ lines }: Story): string[] {
  const correct: string[] = [];
  for (const { id, after, faults, isHopeless } of lines)
    if (!(isHopeless && faults.length > 0) && after.every((other) => correct.includes(other))) correct.push(id);
  return correct;
}
