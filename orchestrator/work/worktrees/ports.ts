import { createServer } from "node:net";
import { join } from "node:path";
import { together } from "../../../briefs/common/together.js";
import { UserError } from "../../../briefs/common/user-error.js";
import { stateFolder } from "../../base/state-folder.js";
import { type Lock, tryLock } from "../../base/storage/lock.js";

const PORTS_PER_LEASE = 10;
// Below the range that the kernel hands out to outgoing connections, on Linux and on macOS.
const FIRST_PORT = 21_000;
const LAST_PORT = 32_000;

export interface PortLease extends Lock {
  first: number;
}

/** Ten ports in a row that nothing listens on, and that no other slot on this machine has been given. */
export async function leasePorts(): Promise<PortLease> {
  const folder = join(stateFolder(), "ports");
  for (let first = FIRST_PORT; first < LAST_PORT; first += PORTS_PER_LEASE) {
    const lock = tryLock(join(folder, `${first}.lock`));
    if (!lock) continue;
    const ports = Array.from({ length: PORTS_PER_LEASE }, (_, offset) => first + offset);
    if (!(await together(ports.map(isTaken))).includes(true)) return { first, release: lock.release };
    lock.release();
  }
  throw new UserError({
    code: "no-ports",
    problem: `No ${PORTS_PER_LEASE} ports in a row are free between ${FIRST_PORT} and ${LAST_PORT}.`,
    fix: "Stop the programs that hold them.",
  });
}

function isTaken(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once("error", (error: NodeJS.ErrnoException) => resolve(error.code === "EADDRINUSE"));
    server.listen(port, () => server.close(() => resolve(false)));
  });
}
