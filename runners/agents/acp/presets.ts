import { dirname } from "node:path";
import type { Adapter, BuiltIn, LaunchContext } from "../../adapter.js";
import { gemini } from "../gemini.js";
import { acpAdapter } from "./adapter.js";

function preset(name: string, [program = name, ...args]: string[], loginCommand?: string): BuiltIn {
  return { adapter: { ...acpAdapter(name, () => args), loginCommand }, program };
}

function geminiArgs({ mode, resultPath }: LaunchContext): string[] {
  // Gemini must ask before each tool call, whatever the user's own default is, or the guard would see nothing.
  const args = ["--acp", "--skip-trust", "--approval-mode", "default"];
  return mode === "reviewer" ? args : [...args, "--include-directories", dirname(resultPath)];
}

const geminiOverAcp: Adapter = {
  ...acpAdapter("gemini-acp", geminiArgs),
  loginCommand: gemini.loginCommand,
  priceProvider: "google",
  billing: gemini.billing,
  parseErrorLine: (line) => gemini.parseErrorLine?.(line) ?? [],
};

/** Each command is the one in that agent's own documentation. */
export const ACP_PRESETS: BuiltIn[] = [
  { ...preset("agy", ["agy", "acp"]), isDefault: true },
  { adapter: geminiOverAcp, program: "gemini", npmPackage: "@google/gemini-cli" },
  preset("opencode", ["opencode", "acp"], "opencode auth login"),
  preset("copilot", ["copilot", "--acp", "--stdio"]),
  preset("cursor", ["agent", "acp"], "agent login"),
  preset("goose", ["goose", "acp"]),
  preset("kimi", ["kimi", "acp"], "kimi login"),
];
