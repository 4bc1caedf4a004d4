import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { Observation } from "../../adapter.js";
import { commandOf, pathsOf } from "./tool-call.js";

/** Turns an agent's updates into observations. */
export class Updates {
  /** The cost of the whole conversation so far. */
  costUsd: number | undefined;
  readonly #openCalls = new Map<string, ToolCallUpdate>();

  /** An update that gives no observation still keeps the session from counting as idle. */
  read(update: SessionUpdate): Observation[] {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        return update.content.type === "text" ? [{ type: "delta", text: update.content.text }] : [];
      case "tool_call":
        return [{ type: "tool", id: update.toolCallId, summary: describeCall(update) }, ...this.#follow(update)];
      case "tool_call_update":
        return this.#follow(update);
      case "usage_update":
        if (update.cost?.currency === "USD") this.costUsd = update.cost.amount;
        return [];
      default:
        return [];
    }
  }

  /** All that is known of a call: an update, or a request for permission, need only hold what changed. */
  merge(update: ToolCallUpdate): ToolCallUpdate {
    const changed = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = { ...this.#openCalls.get(update.toolCallId), ...Object.fromEntries(changed) } as ToolCallUpdate;
    this.#openCalls.set(call.toolCallId, call);
    return call;
  }

  #follow(update: ToolCallUpdate): Observation[] {
    const { toolCallId: id, status } = this.merge(update);
    if (status !== "completed" && status !== "failed") return [];
    this.#openCalls.delete(id);
    return [{ type: "toolEnded", id }];
  }
}

export function describeCall(call: ToolCallUpdate): string {
  if (call.kind === "execute") return `run ${commandOf(call).command}`;
  const paths = pathsOf(call);
  return call.kind && paths.length > 0 ? `${call.kind} ${paths.join(", ")}` : call.title || "a tool call";
}
