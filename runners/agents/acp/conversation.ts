import { setImmediate } from "node:timers/promises";
import {
  type AgentCapabilities,
  type ClientContext,
  client,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionConfigOption,
  type Stream,
} from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Ended, Observation } from "../../adapter.js";
import { realSystem } from "../../guard/real-system.js";
import type { AcpJob } from "./adapter.js";
import { isPermitted } from "./permissions.js";
import { describeCall, Updates } from "./updates.js";

const AUTH_REQUIRED = -32_000;

const Stopped = z.object({
  stopReason: z.string(),
  usage: z
    .object({
      inputTokens: z.number(),
      outputTokens: z.number(),
      cachedReadTokens: z.number().catch(0),
      thoughtTokens: z.number().catch(0),
    })
    .optional()
    .catch(undefined),
});

interface Session {
  sessionId: string;
  configOptions?: SessionConfigOption[] | null | undefined;
}

/** One turn with an agent. Undefined when the connection ended before the turn did. */
export async function converse(
  stream: Stream,
  job: AcpJob,
  brief: string,
  report: (observations: Observation[]) => void,
): Promise<Ended | undefined> {
  const updates = new Updates();
  // An agent that loads a conversation first plays all of it back.
  let isPrompted = false;

  const answer = ({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse => {
    const call = updates.merge(toolCall);
    // Never "always", after which the agent would stop asking.
    const allow = options.find(({ kind }) => kind === "allow_once");
    const isAllowed = allow !== undefined && isPermitted(call, job, realSystem(process.env));
    const id = call.toolCallId;
    if (!isAllowed)
      report([
        { type: "denied", summary: describeCall(call) },
        { type: "toolEnded", id },
      ]);
    const chosen = isAllowed ? allow : options.find(({ kind }) => kind === "reject_once");
    return { outcome: chosen ? { outcome: "selected", optionId: chosen.optionId } : { outcome: "cancelled" } };
  };

  const takeTurn = async (agent: ClientContext): Promise<Ended> => {
    const hello = await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
    if (hello.protocolVersion !== PROTOCOL_VERSION)
      return failed(`It speaks version ${hello.protocolVersion} of ACP, and autobuild speaks ${PROTOCOL_VERSION}.`);
    const session = await openSession(agent, job, hello.agentCapabilities ?? {});
    const { sessionId } = session;
    report([{ type: "started", conversation: sessionId }]);
    if (job.model) await chooseModel(agent, session, job.model);
    isPrompted = true;
    const response = await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: brief }] });
    // Updates that came just before the response may not have been handled yet.
    await setImmediate();
    return endOf(response, updates.costUsd);
  };

  try {
    return await client({ name: "autobuild" })
      .onNotification("session/update", ({ params }) => report(isPrompted ? updates.read(params.update) : []))
      .onRequest("session/request_permission", ({ params }) => answer(params))
      .connectWith(stream, takeTurn);
  } catch (error) {
    // A broken connection is not reported here, since the agent's exit status and stderr explain it better.
    return error instanceof RequestError ? failureOf(error) : undefined;
  }
}

async function openSession(agent: ClientContext, job: AcpJob, capabilities: AgentCapabilities): Promise<Session> {
  const { cwd, mode, boundary, resumeId: sessionId } = job;
  const sharesNotes = mode !== "reviewer" && capabilities.sessionCapabilities?.additionalDirectories;
  const folders = { cwd, mcpServers: [], ...(sharesNotes && { additionalDirectories: [boundary.resultFolder] }) };
  const method = capabilities.sessionCapabilities?.resume
    ? "session/resume"
    : capabilities.loadSession && "session/load";
  if (sessionId && method) {
    try {
      return { ...(await agent.request(method, { ...folders, sessionId })), sessionId };
    } catch (error) {
      // Every brief is complete, so a new conversation will do.
      if (!(error instanceof RequestError)) throw error;
    }
  }
  return agent.request("session/new", folders);
}

async function chooseModel(agent: ClientContext, { sessionId, configOptions }: Session, model: string): Promise<void> {
  const option = configOptions?.find(({ category }) => category === "model");
  if (option) await agent.request("session/set_config_option", { sessionId, configId: option.id, value: model });
  // Gemini CLI still uses this request, which is older than config options.
  else await agent.request("session/set_model", { sessionId, modelId: model });
}

function endOf(response: unknown, costUsd: number | undefined): Ended {
  const { stopReason, usage } = Stopped.safeParse(response).data ?? {};
  const tokens = usage && {
    inputTokens: usage.inputTokens,
    cachedTokens: usage.cachedReadTokens,
    outputTokens: usage.outputTokens + usage.thoughtTokens,
  };
  return {
    type: "ended",
    usage: { ...tokens, ...(costUsd !== undefined && { costUsd }) },
    error: stopReason === "end_turn" ? undefined : `The agent stopped early: ${stopReason ?? "it gave no reason"}.`,
  };
}

/** Some agents pass their API's HTTP status on as the error's code. */
function failureOf({ code, message, data }: RequestError): Ended {
  const status = code === AUTH_REQUIRED ? 401 : code >= 400 && code < 600 ? code : undefined;
  return { ...failed(data ? `${message} ${JSON.stringify(data)}` : message || `Error ${code}`), status };
}

function failed(error: string): Ended {
  return { type: "ended", usage: {}, error };
}
