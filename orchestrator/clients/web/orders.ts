import * as z from "zod";
import { type RequestResult, type Run, UserError } from "../../index.js";
import type { Order } from "./protocol.js";

const name = z.string().min(1);
const OrderSchema = z.discriminatedUnion("verb", [
  z.strictObject({ verb: z.literal("tell"), name, text: z.string() }),
  z.strictObject({ verb: z.enum(["approve", "retry", "drop"]), name }),
  z.strictObject({ verb: z.enum(["stop", "resume"]) }),
]) satisfies z.ZodType<Order>;

const GOES_ON = "The run goes on in the background.";

/** Does what a person asked on the page, and says what came of it. */
export async function carryOut(run: Run, body: unknown): Promise<string> {
  const { data: order, error } = OrderSchema.safeParse(body);
  if (!order) throw new UserError({ code: "usage", problem: z.prettifyError(error), fix: "Reload the page." });
  switch (order.verb) {
    case "tell":
      return detachIfIdle(run, await run.tell(order.name, order.text), `Told ${order.name}.`);
    case "approve":
      return detachIfIdle(run, await run.approve(order.name), `Approved ${order.name}.`);
    case "retry":
      return detachIfIdle(run, await run.retry(order.name), `Gave ${order.name} fresh attempts.`);
    case "drop":
      return passedOn(await run.drop(order.name)) ?? `Dropped ${order.name}.`;
    case "stop":
      await run.stop();
      return "Stopped. The work so far is kept.";
    case "resume":
      await run.detach();
      return GOES_ON;
  }
}

async function detachIfIdle(run: Run, result: RequestResult, done: string): Promise<string> {
  if (result.isDriven || result.passedTo) return passedOn(result) ?? done;
  try {
    await run.detach();
    return `${done} ${GOES_ON}`;
  } catch (error) {
    // The order is on record, so it must not look as if it should be given again.
    if (error instanceof UserError) return `${done} But the run cannot go on: ${error.message} ${error.fix}`;
    throw error;
  }
}

function passedOn({ passedTo }: RequestResult): string | undefined {
  return passedTo && `Passed to ${passedTo}, who holds the line.`;
}
