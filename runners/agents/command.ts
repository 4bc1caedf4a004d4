import type { Adapter } from "../adapter.js";

/** Any program as a runner: the brief on stdin, plain lines out, and the result in a file. */
export function commandAdapter(name: string, args: string[]): Adapter {
  return {
    name,
    output: "text",
    resumes: "never",
    cumulative: [],
    resultChannel: () => "file",
    invocation: ({ model }) => (model ? { args, env: { AUTOBUILD_MODEL: model } } : { args }),
    parseLine: (text) => [{ type: "text", text }],
    billing: async () => ({ payer: "unknown" }),
  };
}
