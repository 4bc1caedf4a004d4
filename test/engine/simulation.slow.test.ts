import { test } from "vitest";
import { seeds, simulate } from "./simulation/simulate.js";

test.each(seeds(101, 100))("the pipeline keeps its promises in story %i", (seed) => simulate(seed, 12));
