import { setTimeout as delay } from "node:timers/promises";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import * as z from "zod";
import { Project, type Run } from "../../index.js";
import { board, needs } from "./board.js";
import { describeError } from "./reply.js";

const RECHECK_MS = 500;

export const runId = z
  .string()
  .optional()
  .describe("A run's id. Default: the one that you last started or caught up on, else this checkout's latest.");
export const lineId = z.string().optional().describe("A line's id. Not needed where the run has one line.");

interface Call {
  project: Project;
  chat: Chat;
  /** Aborted when the client cancels the call. */
  signal: AbortSignal;
}

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: Shape;
  readOnly?: boolean;
  call(input: z.output<z.ZodObject<Shape>>, call: Call): Promise<string>;
}

export function tool<Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool {
  return definition;
}

/** One client's connection. All that it remembers is that client's run, and what it has been shown. */
export class Chat {
  private readonly shown = new Map<string, Set<string>>();
  /** A run that the user starts in a terminal must not become the one that this chat steers. */
  ownRun: string | undefined;

  constructor(readonly folder: string) {}

  register(server: McpServer, name: string, { description, input, readOnly = false, call }: Tool): void {
    const annotations = { readOnlyHint: readOnly };
    server.registerTool(
      name,
      { description, inputSchema: z.strictObject(input), annotations },
      async (given, { signal }) => {
        let project: Project | undefined;
        try {
          project = await Project.open(this.folder, { forAgent: true });
          return { content: [{ type: "text", text: await call(given, { project, chat: this, signal }) }] };
        } catch (error) {
          return { content: [{ type: "text", text: describeError(error) }], isError: true };
        } finally {
          await project?.close();
        }
      },
    );
  }

  async run(project: Project, id: string | undefined, { toChange = false } = {}): Promise<Run> {
    // This also refuses to guess between two live runs.
    const found = await project.run(id, { toChange });
    return id === undefined && this.ownRun !== undefined ? project.run(this.ownRun) : found;
  }

  async board(run: Run): Promise<string> {
    const status = await run.statusWithBranch();
    this.shown.set(run.id, new Set(needs(status)));
    return board(status);
  }

  /** Returns only for a need that the chat has not been shown. Otherwise one stuck line would end every wait at once. */
  async waitForNews(run: Run, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const status = await run.wait(signal);
      if (!status.live || needs(status).some((need) => !this.shown.get(run.id)?.has(need))) return;
      await delay(RECHECK_MS, undefined, { signal }).catch(() => {});
    }
  }
}
