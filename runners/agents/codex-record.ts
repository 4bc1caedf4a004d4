import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as z from "zod";
import { parseJson } from "../../briefs/common/parse-json.js";

const Turn = z.object({ type: z.literal("turn_context"), payload: z.object({ model: z.string() }) });

/** The model of a conversation's latest turn. Codex's events name none, but its own record of the session does. */
export async function recordedModel(conversation: string, env: Record<string, string>): Promise<string | undefined> {
  const folder = join(env.CODEX_HOME || join(env.HOME || homedir(), ".codex"), "sessions");
  try {
    const name = (await readdir(folder, { recursive: true })).find((one) => one.endsWith(`-${conversation}.jsonl`));
    if (!name) return undefined;
    let model: string | undefined;
    for await (const line of createInterface(createReadStream(join(folder, name)))) {
      if (line.includes('"turn_context"')) model = Turn.safeParse(parseJson(line)).data?.payload.model ?? model;
    }
    return model;
  } catch {
    // Codex may have moved or removed its record. The session's cost is then unknown, which is no failure.
    return undefined;
  }
}
