import { expect, test } from "vitest";
import { fleet, line } from "./fleet/fleet.js";
import { SPACED } from "./fleet/in-turn.js";

/** Starts a one-line plan, and lets the user act while its builder is at work. */
async function meanwhile(repo: ReturnType<typeof fleet>, build: string, plan: object, act: () => void) {
  repo.useAgent({ build: `mark building; await go; ${build}` });
  const started = repo.begin({ lines: [line("a")], ...plan });
  await repo.marked("building");
  act();
  repo.mark("go");
  return started;
}

test.each([
  ["files", false],
  ["files", true],
  ["commit", true],
])("undo of %s leaves the same change that the user made (committed: %s)", async (deliver, isCommitted) => {
  const repo = fleet({ list: SPACED, whole: "teh\n" });
  const build = "sed -i 's/1/same/; s/3/ours/' list; echo the >whole; echo new >added; echo new >both";
  const { done } = await meanwhile(repo, build, { deliver }, () => {
    repo.write("list", SPACED.replace("1", "same").replace("5", "mine"));
    repo.write("whole", "the\n");
    repo.write("both", "new\n");
    if (isCommitted) repo.commit();
  });
  expect((await done).exitCode).toBe(0);
  expect(repo.read("list").split(/\n+/).join(" ")).toBe("same 2 ours 4 mine ");

  expect((await repo.autobuild("undo")).exitCode).toBe(0);

  expect(repo.read("list").split(/\n+/).join(" ")).toBe("same 2 3 4 mine ");
  expect([repo.read("whole"), repo.read("both"), repo.exists("added")]).toEqual(["the\n", "new\n", false]);
  if (isCommitted) expect(repo.git("status", "--porcelain")).toBe("");
});

test("undo takes out delivered files that the user has committed since", async () => {
  const repo = fleet();
  await repo.run({ deliver: "files", lines: [line("a")] });
  repo.commit();
  await repo.autobuild("deliver", "commit");

  expect((await repo.autobuild("undo")).exitCode).toBe(0);

  expect(repo.filesOn("HEAD")).toEqual(["README.md"]);
});

const OWN_GATE = { deliver: "files", lines: [line("a", { verify: ["gate"] })] };

test.each(["run", "deliver"])("a red last check is made again by `%s`, on the files as mended", async (command) => {
  const repo = fleet();
  repo.script("gate", "! grep -qs bad mine");
  const { done } = await meanwhile(repo, "touch a.txt", OWN_GATE, () => repo.write("mine", "bad\n"));
  expect((await done).json.delivery.withUserEdits).toMatchObject({ command: "gate" });
  await repo.autobuild(command);
  expect((await repo.status()).delivery.withUserEdits).toMatchObject({ command: "gate" });
  repo.write("mine", "good\n");

  expect((await repo.autobuild(command)).exitCode).toBe(0);

  expect((await repo.status()).delivery.withUserEdits).toBe("passed");
});

test("a kill and a gc do not get the files past the last check", async () => {
  const repo = fleet();
  repo.script("gate", "[ -e mine ] || exit 0; mark checking; await killed; false");
  const { child, done } = await meanwhile(repo, "touch a.txt", OWN_GATE, () => repo.write("mine", "bad\n"));
  await repo.marked("checking");
  child.kill("SIGKILL");
  repo.mark("killed");
  await done;
  repo.git("gc", "-q", "--prune=now");

  const { json } = await repo.autobuild("run", "--json");

  expect(json.delivery.withUserEdits).toMatchObject({ command: "gate" });
});
