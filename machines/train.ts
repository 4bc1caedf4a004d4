// A train is the finished lines of one repository, stacked on its tip in order. Each of its prefixes is a tree that the
// tip could move to. This file decides what to gate, land and blame next.

export interface Car {
  id: string;
  /** The cars that it must stay behind. */
  after: string[];
  isApproved: boolean;
  /** Of the gates, on the prefix that ends with this car. */
  result?: "green" | "red" | "running" | undefined;
  /** The failure of the shortest red prefix names something of this car's. */
  isSuspect?: boolean | undefined;
  /** It is approved and green, and has waited for other cars' reviews for as long as the gates take. */
  isOverdue?: boolean | undefined;
  /** On a red tip, the train has had its turn without this car. */
  wasLeftOut?: boolean | undefined;
}

export interface TrainConditions {
  isGateFree: boolean;
  isLanding: boolean;
  isTipRed: boolean;
  /** Other lines are being built. */
  areMoreComing: boolean;
}

export type Move =
  /** Of the first `count` cars. */
  | { type: "land"; count: number }
  | { type: "gate"; count: number }
  /** The car turns a green prefix, or the tip, red. */
  | { type: "blame"; index: number }
  /** No choice of cars that was tried turns a red tip green. */
  | { type: "blame-all" }
  | { type: "reorder"; order: string[]; leavesOut?: string };

export function nextMove(cars: Car[], conditions: TrainConditions): Move | undefined {
  const approved = countWhile(cars, ({ isApproved }) => isApproved);
  const landable = lastGreen(cars.slice(0, approved)) + 1;
  if (landable > 0 && !conditions.isLanding) return { type: "land", count: landable };
  if (!conditions.isGateFree || cars.length === 0) return undefined;

  const green = lastGreen(cars);
  if (conditions.isTipRed && green < 0) return mendRedTip(cars, conditions);
  const red = cars.findIndex(({ result }, at) => at > green && result === "red");
  if (red >= 0) return narrow(cars, green, red);
  const forOverdue = !conditions.isLanding && cars.some(({ isOverdue }) => isOverdue) && landApprovedAlone(cars);
  return forOverdue || gate(cars, cars.length);
}

/** The index of the last car that a green tree has. */
export function lastGreen(cars: Pick<Car, "result">[]): number {
  return cars.findLastIndex(({ result }) => result === "green");
}

function gate(cars: Car[], count: number): Move | undefined {
  return count > 0 && cars[count - 1]?.result === undefined ? { type: "gate", count } : undefined;
}

/** Finds the first red prefix. The cars that the failure names are tried last, and otherwise the range is halved. */
function narrow(cars: Car[], green: number, red: number): Move | undefined {
  if (red === green + 1) return { type: "blame", index: red };
  const unknown = cars.slice(green + 1, red + 1);
  const [others, suspects] = parted(unknown, ({ isSuspect }) => Boolean(isSuspect));
  if (others.length > 0 && suspects.length > 0) {
    const order = [...cars.slice(0, green + 1), ...others, ...suspects, ...cars.slice(red + 1)];
    return reorder(cars, order) ?? gate(cars, green + 1 + others.length);
  }
  const counts = unknown.flatMap(({ result }, at) => (result === undefined ? green + 2 + at : []));
  return gate(cars, counts[Math.floor((counts.length - 1) / 2)] ?? 0);
}

/** Each line may mend only a part of a red tip, so they are tried all together, and then without each in turn. */
function mendRedTip(cars: Car[], { areMoreComing }: TrainConditions): Move | undefined {
  const last = cars.at(-1) as Car;
  if (last.result !== "red") return gate(cars, cars.length);
  if (areMoreComing) return undefined;
  if (cars.length === 1) return { type: "blame", index: 0 };
  if (last.wasLeftOut && cars.at(-2)?.result !== "red") return gate(cars, cars.length - 1);
  const next = cars.findLast(({ id, wasLeftOut }) => !wasLeftOut && !cars.some(({ after }) => after.includes(id)));
  if (!next) return { type: "blame-all" };
  return {
    type: "reorder",
    order: [...cars.filter((car) => car !== next), next].map(({ id }) => id),
    leavesOut: next.id,
  };
}

/** A slow review must not hold up the lines that are approved, so they go first and get a gate of their own. */
function landApprovedAlone(cars: Car[]): Move | undefined {
  const [approved, others] = parted(cars, ({ isApproved }) => !isApproved);
  // The result of a gate under way may let them land as they are.
  if (cars.slice(0, approved.length).some(({ result }) => result === "running")) return undefined;
  return reorder(cars, [...approved, ...others]) ?? gate(cars, approved.length);
}

/** Splits cars into those that stay in front, and the chosen ones with all that must stay behind them. */
function parted(cars: Car[], isChosen: (car: Car) => boolean): [Car[], Car[]] {
  const behind = new Set<string>();
  for (const car of cars) if (isChosen(car) || car.after.some((id) => behind.has(id))) behind.add(car.id);
  return [cars.filter(({ id }) => !behind.has(id)), cars.filter(({ id }) => behind.has(id))];
}

function reorder(cars: Car[], order: Car[]): Move | undefined {
  return order.every((car, at) => car === cars[at]) ? undefined : { type: "reorder", order: order.map(({ id }) => id) };
}

function countWhile(cars: Car[], holds: (car: Car) => boolean): number {
  const end = cars.findIndex((car) => !holds(car));
  return end < 0 ? cars.length : end;
}
