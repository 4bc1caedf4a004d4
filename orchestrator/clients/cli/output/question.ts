import { createInterface } from "node:readline/promises";
import { Interrupted } from "../../terminal.js";

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Asks a person yes or no. An empty answer means `byDefault`; closed input always means no. */
export async function agrees(question: string, { byDefault = false } = {}): Promise<boolean> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((done, fail) =>
    prompt.once("close", () => done("no")).once("SIGINT", () => fail(new Interrupted())),
  );
  const asked = prompt.question(`${question} ${byDefault ? "[Y/n]" : "[y/N]"} `).catch(() => "no");
  const answer = (await Promise.race([asked, closed]).finally(() => prompt.close())).trim();
  return answer === "" ? byDefault : /^y(es)?$/i.test(answer);
}
