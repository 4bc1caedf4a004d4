/** Claude and Gemini run a prompt that starts with a slash as one of their own commands. */
export function withoutSlashCommand(brief: string): string {
  return brief.trimStart().startsWith("/") ? `Your brief:\n\n${brief}` : brief;
}

/** The first message of a conversation that a person opens. */
export function pointAtBrief(path: string): string {
  return `Read the brief in ${path}. A person has taken this session over, so say where the work stands and wait for them.`;
}
