import { load } from "js-yaml";
import { listSome } from "../../../../briefs/common/text.js";
import { type Diagnosis, ok, warning } from "./diagnosis.js";

/** Warns of fixed ports and names in a Compose file, which two worktrees could not both use. */
export function checkCompose(path: string, text: string): Diagnosis[] {
  let file: Record<string, unknown>;
  try {
    // Compose's own tags, which plain YAML does not know.
    file = Object(load(text.replace(/\s!(reset|override)\b/g, "")));
  } catch {
    return [warning("compose", `${path} cannot be parsed, so it was not checked.`, "See `docker compose config`.")];
  }
  const entries = (key: string): Record<string, unknown>[] => Object.values(Object(file[key])).map(Object);
  const services = entries("services");
  const ports = services.flatMap(({ ports }) => (Array.isArray(ports) ? ports.flatMap(fixedHostPort) : []));
  if (services.some((service) => service.network_mode === "host")) ports.push("the host's network");
  const names = [
    ...services.map((service) => service.container_name),
    ...[...entries("volumes"), ...entries("networks")].map(({ name }) => name),
  ].filter((name): name is string => typeof name === "string" && !name.includes("COMPOSE_PROJECT_NAME"));

  const fixed = (what: string, list: string[], fix: string): Diagnosis[] => {
    const text = `${path} has fixed ${what}, which worktrees would share: ${listSome(list)}.`;
    return list.length > 0 ? [warning("compose", text, `${fix}, or give the gates that need it a "uses".`)] : [];
  };
  const findings = [
    ...fixed("ports", ports, "Publish on $PORT or on no fixed port"),
    ...fixed("names", names, "Leave the names to Compose"),
  ];
  return findings.length > 0 ? findings : [ok("compose", `${path} has no fixed port or name`)];
}

/**
 * The fixed host port in `[IP:]HOST:CONTAINER`, or in the long form. A variable's default is fixed too, unless the
 * variable is `PORT`.
 */
function fixedHostPort(port: unknown): string[] {
  const written = typeof port === "string" ? port : `${Object(port).published ?? ""}:`;
  const host = written
    .replace(/\$\{(?!PORT\b)\w+:?-(\d+)\}/g, "$1")
    .replace(/\$\{[^}]*\}/g, "variable")
    .split(":")
    .at(-2);
  return host && /^[1-9][\d-]*$/.test(host) ? [host] : [];
}
