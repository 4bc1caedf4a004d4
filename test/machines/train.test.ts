import { expect, test } from "vitest";
import { type Car, nextMove } from "../../machines/train.js";

const CALM = { isGateFree: true, isLanding: false, isTipRed: false, areMoreComing: false };

/** Each word is a car: its id, then `+` green, `-` red, `~` running, `!` approved, `?` suspect, `*` overdue. */
const train = (text: string): Car[] =>
  text.split(" ").map((word) => ({
    id: word[0],
    after: /<(\w)/.exec(word)?.slice(1) ?? [],
    result: ({ "+": "green", "-": "red", "~": "running" } as const)[/[-+~]/.exec(word)?.[0]],
    isApproved: word.includes("!"),
    isSuspect: word.includes("?"),
    isOverdue: word.includes("*"),
  }));

test.each([
  ["all that is built is gated as one tree", "a b c", { type: "gate", count: 3 }],
  ["a further gate takes the longer prefix", "a b~ c", { type: "gate", count: 3 }],
  ["a green and approved prefix lands", "a! b+! c+", { type: "land", count: 2 }],
  ["a green tree with unapproved work does not", "a! b+", undefined],
  ["nor does approved work behind it", "a+ b+!", undefined],
  ["a red tree is halved", "a b c d-", { type: "gate", count: 2 }],
  ["and so is its red half", "a b+ c d-", { type: "gate", count: 3 }],
  ["the car that turns green to red is blamed", "a+ b- c-", { type: "blame", index: 1 }],
  ["a car that the failure names goes last", "a? b c-", { type: "reorder", order: ["b", "c", "a"] }],
  ["with the cars that need it", "a? b<a c-", { type: "reorder", order: ["c", "a", "b"] }],
  ["and the others are gated without it", "b c d a-?", { type: "gate", count: 3 }],
  ["approved work overtakes a slow review", "a b+!*", { type: "reorder", order: ["b", "a"] }],
  ["and gets a gate of its own, before new work", "b!* a+ c", { type: "gate", count: 1 }],
  ["but never overtakes what it needs", "a b<a+!*", undefined],
])("%s", (_, cars, move) => {
  expect(nextMove(train(cars), CALM)).toEqual(move);
});

test("on a red tip, a red train waits for the lines that are being built", () => {
  expect(nextMove(train("a b-"), { ...CALM, isTipRed: true, areMoreComing: true })).toBeUndefined();
});

/** Plays a train to its end, where a tree is red if it has a bad car, or lacks one that the tip needs. */
function play(ids: string[], bad: Set<string>, needed: string[]) {
  let waiting = ids.map((id) => ({ id, after: [], isApproved: true, wasLeftOut: false }));
  const [landed, blamed, results] = [[], [], new Map()];
  const treeOf = (count: number) => [...landed, ...waiting.slice(0, count).map(({ id }) => id)].sort();
  const isGreen = (tree: string[]) => needed.every((id) => tree.includes(id)) && !tree.some((id) => bad.has(id));
  for (let moves = 0; moves < 1000 && waiting.length > 0; moves++) {
    const cars = waiting.map((car, at) => ({ ...car, result: results.get(String(treeOf(at + 1))) }));
    const move = nextMove(cars, { ...CALM, isTipRed: !isGreen(landed) });
    if (move.type === "gate") results.set(String(treeOf(move.count)), isGreen(treeOf(move.count)) ? "green" : "red");
    if (move.type === "land") {
      expect(results.get(String(treeOf(move.count)))).toBe("green");
      landed.push(...waiting.splice(0, move.count).map(({ id }) => id));
    }
    if (move.type === "blame") blamed.push(waiting.splice(move.index, 1)[0].id);
    if (move.type === "blame-all") blamed.push(...waiting.splice(0).map(({ id }) => id));
    if (move.type === "reorder") {
      waiting = move.order.map((id) => waiting.find((car) => car.id === id));
      if (move.leavesOut) waiting.at(-1).wasLeftOut = true;
    }
  }
  return { waiting, blamed: blamed.sort(), gates: results.size };
}

test("in random trains, exactly the bad cars are blamed, with few gates", () => {
  let seed = 7;
  const random = (below: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  for (let round = 0; round < 500; round++) {
    const ids = Array.from({ length: 1 + random(30) }, (_, at) => `l${at}`);
    const bad = ids.filter(() => random(8) === 0).sort();
    const { waiting, blamed, gates } = play(ids, new Set(bad), []);
    expect([waiting, blamed]).toEqual([[], bad]);
    expect(gates).toBeLessThanOrEqual(1 + bad.length * (1 + Math.ceil(Math.log2(ids.length))));
  }
});

test.each(["a", "b", "c", "d"])("the parts of a mend land together, although %s among them is bad", (bad) => {
  const ids = ["a", "b", "c", "d"];
  const parts = ids.filter((id) => id !== bad);
  expect(play(ids, new Set([bad]), parts)).toMatchObject({ waiting: [], blamed: [bad] });
});
