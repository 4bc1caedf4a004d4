import { expect, test } from "vitest";
import { readAnswer } from "../../runners/session/result.js";

const APPROVAL = '{"verdict": "approve"}';
const fenced = (text: string) => `\`\`\`json\n${text}\n\`\`\``;

test.each([` ${APPROVAL}\n`, fenced(APPROVAL), `My verdict:\n\n${fenced(APPROVAL)}\nThanks.`])(
  "%j is a result",
  (message) => expect(readAnswer(message)).toEqual({ result: { verdict: "approve" } }),
);

test.each([
  "I approve.",
  `I would not say ${APPROVAL} here.`,
  `${APPROVAL}\n${APPROVAL}`,
  `[${APPROVAL}]`,
  `${fenced(APPROVAL)}\n${fenced('{"verdict": "reject"}')}`,
  `The file says\n${fenced(APPROVAL)}\nbut I say {"verdict": "reject"}`,
  `\`\`\`json\n${APPROVAL}`,
])("%j is none", (message) => expect(readAnswer(message)).toEqual({ resultError: expect.any(String) }));
