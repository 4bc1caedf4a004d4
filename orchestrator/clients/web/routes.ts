import { readFile } from "node:fs/promises";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { streamSSE } from "hono/streaming";
import { listRuns } from "../../app/internal.js";
import { type Project, type Run, UserError } from "../../index.js";
import { checkAccess, strictHeaders } from "./access.js";
import { logPieces, plainJson, tablePatches } from "./feeds.js";
import { carryOut } from "./orders.js";
import type { Change, Failure } from "./protocol.js";
import { readBoard, readSpans } from "./tables.js";

const LONGEST_DIFF = 4 * 1024 * 1024;
const LONGEST_ORDER = 2 * 1024 * 1024;
const ASSETS = { "page.js": "text/javascript", "page.css": "text/css", "icon.svg": "image/svg+xml" };

/** Feeds end when `closing` aborts. */
export function routes(project: Project, token: string, closing: AbortSignal): Hono<{ Bindings: HttpBindings }> {
  const idOf = (context: Context): string | undefined => context.req.query("run");
  const runOf = (context: Context): Promise<Run> => project.run(idOf(context));
  const json = (context: Context, data: unknown, status: 200 | 400 | 500 = 200): Response =>
    context.body(plainJson(data), status, { "Content-Type": "application/json" });
  const feed = (context: Context, open: (signal: AbortSignal) => AsyncIterable<object>): Response =>
    streamSSE(context, async (stream) => {
      const left = new AbortController();
      stream.onAbort(() => left.abort());
      try {
        for await (const data of open(AbortSignal.any([left.signal, closing])))
          await stream.writeSSE({ data: plainJson(data) });
      } catch (error) {
        await stream.writeSSE({ event: "failure", data: plainJson(failureOf(error)) });
      }
    });

  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(strictHeaders, checkAccess(token));
  app.onError((error, context) => json(context, failureOf(error), error instanceof UserError ? 400 : 500));

  app.get("/", (context) => context.html(shell(token)));
  for (const [name, type] of Object.entries(ASSETS)) {
    app.get(`/${name}`, async (context) => {
      const text = await readFile(new URL(`page/${name}`, import.meta.url), "utf8");
      return context.body(text, 200, { "Content-Type": `${type}; charset=utf-8` });
    });
  }

  app.get("/api/runs", async (context) => json(context, await listRuns(project)));
  app.get("/api/board", (context) => feed(context, (end) => tablePatches(project, idOf(context), readBoard, end)));
  app.get("/api/timeline", (context) => feed(context, (end) => tablePatches(project, idOf(context), readSpans, end)));
  app.get("/api/lines/:line", async (context) => json(context, (await runOf(context)).show(context.req.param("line"))));
  app.get("/api/lines/:line/log", async (context) => {
    const run = await runOf(context);
    return feed(context, (end) => logPieces(run, context.req.param("line"), end));
  });
  // Control characters stay in a diff, where the page makes them visible: they are part of what is judged.
  app.get("/api/lines/:line/diff", async (context) => {
    const text = await (await runOf(context)).diff(context.req.param("line"));
    const isCut = text.length > LONGEST_DIFF;
    return context.json<Change>({ text: isCut ? text.slice(0, text.lastIndexOf("\n", LONGEST_DIFF)) : text, isCut });
  });
  const onError = (context: Context): Response =>
    json(context, { problem: "The message is too long.", fix: "Put it in a file, and name that file." }, 400);
  app.post("/api/orders", bodyLimit({ maxSize: LONGEST_ORDER, onError }), async (context) => {
    const body: unknown = await context.req.json().catch(() => undefined);
    return json(context, { message: await carryOut(await runOf(context), body) });
  });
  return app;
}

function failureOf(error: unknown): Failure {
  if (error instanceof UserError) return { problem: error.message, fix: error.fix };
  console.error(error);
  return { problem: String(error), fix: "The terminal that runs `autobuild ui` has the details." };
}

function shell(token: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>autobuild</title>
<link rel="icon" href="icon.svg?token=${token}">
<link rel="stylesheet" href="page.css?token=${token}">
<script type="module" src="page.js?token=${token}"></script>
<body><noscript>This page needs JavaScript.</noscript></body>
</html>`;
}
