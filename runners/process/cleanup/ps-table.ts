import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { LiveProcess, ProcessIdentity, ProcessSearch, ProcessTable } from "./table.js";

const START_TIME = String.raw`\w{3} +\w{3} +\d+ [\d:]{8} \d{4}`;
const SELF = new RegExp(String.raw`^ *(\d+) +(${START_TIME})`);
const ROW = new RegExp(String.raw`^ *(\d+) +(\d+) +(\d+) +([^Z\s]\S*) +(${START_TIME})(.*)$`, "gm");

/** macOS, which has no /proc. It has only been run against Linux's `ps`, never on macOS. */
export const psTable: ProcessTable = {
  printSelf: "LC_ALL=C TZ=UTC /bin/ps -o pid= -o lstart= -p $$",
  parseSelf,
  // These start times are dates, so they hold across a reboot.
  epoch: () => "",
  list,
  activityOf,
};

/** Processor time, which macOS prints to the hundredth of a second. */
async function activityOf(group: number): Promise<number> {
  const { stdout } = await promisify(execFile)("/bin/ps", ["ax", "-o", "pgid=", "-o", "time="], {
    env: { LC_ALL: "C" },
  });
  const rows = stdout.split("\n").map((row) => row.trim().split(/ +/));
  return rows.reduce((sum, [id, time = ""]) => sum + (Number(id) === group ? Number(time.replace(/\D/g, "")) : 0), 0);
}

function parseSelf(printed: string): ProcessIdentity | undefined {
  const [, pid, started] = SELF.exec(printed) ?? [];
  return started ? { pid: Number(pid), started } : undefined;
}

async function list({ mark }: ProcessSearch): Promise<LiveProcess[]> {
  const columns = ["pid", "ppid", "pgid", "stat", "lstart", "command"].flatMap((name) => ["-o", `${name}=`]);
  // `e` appends each environment to its command.
  const { stdout } = await promisify(execFile)("/bin/ps", ["axeww", ...columns], {
    env: { LC_ALL: "C", TZ: "UTC" },
    maxBuffer: 2 ** 28,
  });
  const all = [...stdout.matchAll(ROW)].map(([, pid, parent, group, , started = "", command = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    started,
    marked: mark !== undefined && command.includes(` ${mark}=`),
  }));
  const ownGroup = all.find(({ pid }) => pid === process.pid)?.group;
  return all.filter(({ group }) => group !== ownGroup);
}
