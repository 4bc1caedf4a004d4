import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { quote } from "shell-quote";
import * as z from "zod";

const text = z.string().optional().catch(undefined);
/** The protocol leaves a tool's input to the agent. These are the usual names. */
const Input = z
  .object({
    command: z
      .union([z.string(), z.array(z.string()).transform((argv) => quote(argv))])
      .optional()
      .catch(undefined),
    cwd: text,
    workdir: text,
    path: text,
    file_path: text,
    filePath: text,
  })
  .catch({});

/** Gemini CLI gives the command only as the title. A title that is prose matches no allowed command. */
export function commandOf({ rawInput, title }: ToolCallUpdate): { command: string; folder: string } {
  const { command, cwd, workdir } = Input.parse(rawInput);
  return { command: command ?? title?.replace(/^`([^`]*)`$/, "$1") ?? "", folder: cwd ?? workdir ?? "." };
}

export function pathsOf({ locations, content, rawInput }: ToolCallUpdate): string[] {
  const { path, file_path, filePath } = Input.parse(rawInput);
  const diffs = content?.filter((part) => part.type === "diff") ?? [];
  const paths = [...[...(locations ?? []), ...diffs].map((part) => part.path), path, file_path, filePath];
  return [...new Set(paths.flatMap((one) => one || []))];
}
