import * as z from "zod";

const text = z.string().optional().catch(undefined);
const Input = z.object({ command: text, file_path: text, pattern: text, dir_path: text, url: text, query: text });

/** Such as "edit src/a.ts". Claude's and Gemini's tools name their subjects alike. */
export function describeTool(verb: string, input: unknown): string {
  const subject = Object.values(Input.safeParse(input).data ?? {}).find(Boolean);
  return subject ? `${verb} ${subject}` : verb;
}
