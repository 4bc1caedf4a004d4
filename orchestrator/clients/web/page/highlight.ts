import bash from "highlight.js/lib/languages/bash";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import kotlin from "highlight.js/lib/languages/kotlin";
import markdown from "highlight.js/lib/languages/markdown";
import php from "highlight.js/lib/languages/php";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import swift from "highlight.js/lib/languages/swift";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";

// lowlight gives a tree and not HTML, so code never passes through the browser's parser.
const lowlight = createLowlight({
  ...{ bash, cpp, csharp, css, go, ini, java, json, kotlin, markdown },
  ...{ php, python, ruby, rust, sql, swift, typescript, xml, yaml },
});
lowlight.registerAlias({ typescript: ["js", "jsx", "mjs", "cjs"], cpp: ["c"], xml: ["vue", "svelte"], css: ["scss"] });

/** More than this in a few rows is generated, and slow to colour. */
const LONGEST_TEXT = 12_000;

export interface Token {
  text: string;
  kind: string;
}

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** The tokens of each row. The rows are read together, since a comment or a string may span several. */
export function highlight(path: string, rows: string[]): Token[][] {
  const language = path.slice(path.lastIndexOf(".") + 1);
  const code = rows.join("\n");
  if (!lowlight.registered(language) || code.length > LONGEST_TEXT) return rows.map((text) => [{ text, kind: "" }]);
  const tokens: Token[][] = [[]];
  const visit = (node: Node, kind: string): void => {
    if (node.type === "element")
      for (const child of node.children) visit(child, [node.properties.className].flat().join(" "));
    if (node.type !== "text") return;
    for (const [at, text] of node.value.split("\n").entries()) {
      if (at > 0) tokens.push([]);
      tokens.at(-1)?.push({ text, kind });
    }
  };
  for (const node of lowlight.highlight(language, code).children) visit(node, "");
  return tokens;
}
