import { parse } from "dotenv";
import { MAKEFILES } from "./makefile.js";
import type { RootFiles } from "./root-files.js";

export const COMPOSE_FILE = /^(docker-)?compose([.-].+)?\.ya?ml$/;
const ENV_FILE = /^\.env(rc$|\.|$)|\.env$/;
const SERVICE_URL =
  /^(jdbc:|(postgres(ql)?|mysql2?|mariadb|mongodb|rediss?|amqps?|mssql|sqlserver|libsql)(\+\w+)?:\/\/)/i;
const DATABASE_VARIABLE = /(^|_)(DATABASE|DB|POSTGRES|MYSQL|MONGO(DB)?|REDIS)_(URL|URI|DSN|HOST)$|^PGHOST$/;
// A relative SQLite file is the worktree's own.
const OWN_FILE = /^(file:(?!\/)|sqlite[\w+]*:(?!\/{4})|:memory:)/;
const ASSIGNMENT = /\b([A-Z]\w*) *[:?]?= *\\?["']?([^\s"']+)/g;

/** Signs of data that tests could reach outside their worktree. They name files and variables, never values. */
export function findOutsideServices(project: RootFiles, env: NodeJS.ProcessEnv): string[] {
  const inFiles = project.files.flatMap((name) => {
    if (COMPOSE_FILE.test(name)) return [name];
    if (ENV_FILE.test(name)) return databasesIn(name, parse(project.text(name)));
    if (name !== "package.json" && !MAKEFILES.includes(name)) return [];
    const assignments = [...project.text(name).matchAll(ASSIGNMENT)].map(([, variable, value]) => [variable, value]);
    return databasesIn(name, Object.fromEntries(assignments));
  });
  return [...inFiles, ...databasesIn("the environment", env)];
}

function databasesIn(where: string, variables: NodeJS.ProcessEnv): string[] {
  return Object.entries(variables)
    .filter(([name, value = ""]) => SERVICE_URL.test(value) || (DATABASE_VARIABLE.test(name) && !OWN_FILE.test(value)))
    .map(([name]) => `${name} in ${where}`);
}
