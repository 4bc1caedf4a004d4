import { createHash, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";

export const LOOPBACK = "127.0.0.1";

export const strictHeaders: MiddlewareHandler = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
});

/** The token is in every URL and never in a cookie, which browsers would also send to any other local port. */
export function checkAccess(token: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return async (context, next) => {
    context.header("Cache-Control", "no-store");
    const { host = "", origin } = context.req.header();
    const port = context.env.incoming.socket.localPort;
    // Any other host name means DNS rebinding: a site has pointed its own name at this machine.
    if (![LOOPBACK, "localhost"].some((name) => host === `${name}:${port}`))
      return context.text("This page answers only at its own address.", 403);
    if (origin !== undefined && origin !== `http://${host}`)
      return context.text("This page takes no request from another origin.", 403);
    if (!timingSafeEqual(digest(context.req.query("token") ?? ""), digest(token)))
      return context.text("Open the whole address that `autobuild ui` printed, with its token.", 401);
    return next();
  };
}
