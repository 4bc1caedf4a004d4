import { expect, test } from "vitest";
import { project, useTools } from "../e2e/fresh-clone/support.js";

const BREAK = "echo 'TWO = 3' >src/calc/__init__.py";
const TIDY = "echo 'TWO = 1 + 1' >src/calc/__init__.py";

function calculator(settings: object, files = {}) {
  const repo = project(
    {
      ".gitignore": ".venv/\n",
      "src/calc/__init__.py": "TWO = 2\n",
      "check.py": "import calc\nassert calc.TWO == 2\n",
      ...files,
    },
    settings,
  );
  useTools(repo, "python3", "uv", "realpath");
  repo.env.UV_OFFLINE = "1";
  return repo;
}

const FINDER = "__editable___calc_finder";

test.each([
  ["a .pth file", 'echo "$CHECKOUT/src" >calc.pth'],
  ["a finder", `echo "import ${FINDER}" >calc.pth; echo "MAPPING = {'calc': '$CHECKOUT/src/calc'}" >${FINDER}.py`],
])("a checkout that is installed through %s is refused, and doctor says so", async (_, install) => {
  const repo = calculator({ verify: ["python3 check.py"] });
  repo.sh(`site=$(python3 -m site --user-site); mkdir -p "$site"; cd "$site"; ${install}`);

  const run = await repo.autobuild("Change it");

  expect([run.exitCode, repo.sessions()]).toEqual([2, []]);
  expect(run.stderr).toContain(`imports from ${repo.path("src")}`);
  expect((await repo.autobuild("doctor")).stdout).toContain("editable install");
});

test("an installed checkout is refused where only a line has a gate", async () => {
  const repo = calculator({ verify: [] });
  repo.sh('site=$(python3 -m site --user-site); mkdir -p "$site"; echo "$CHECKOUT/src" >"$site/calc.pth"');

  const run = await repo.autobuild(
    "run",
    repo.plan({ lines: [{ id: "a", title: "A", verify: ["python3 check.py"] }] }),
  );

  expect([run.exitCode, repo.sessions()]).toEqual([2, []]);
  expect(run.stderr).toContain("editable install");
});

test("a setup that would repoint a shared Python is refused", async () => {
  const repo = calculator({ setup: ["pip install -e ."], verify: ["python3 check.py"] });

  expect((await repo.autobuild("Change it")).stderr).toContain("one shared Python");
});

test("a copied virtualenv imports the worktree's code, and its scripts use its own Python", async () => {
  const repo = calculator({ copy: [".venv/"], verify: [".venv/bin/check"] });
  repo.sh(`uv venv -q; echo "$PWD/src" >"$(echo .venv/lib/*/site-packages)/calc.pth"
(echo "#!$PWD/.venv/bin/python"; cat check.py) >.venv/bin/check; chmod +x .venv/bin/check`);

  expect(await repo.change(BREAK)).toBe(1);
  expect(await repo.change(TIDY)).toBe(0);
});

test.each([
  ["uv sync --locked", true],
  ["uv sync --locked --no-editable", false],
])("after %s, gates import each tree's own code", async (setup, isReused) => {
  const pyproject = `[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3"\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n`;
  const stamp = 'python3 -c "import os; print(os.stat(\'.venv/pyvenv.cfg\').st_mtime_ns)" >>"$T/environments"';
  const repo = calculator(
    { setup: [setup], verify: [`${stamp} && uv run --no-sync python check.py`] },
    { "pyproject.toml": pyproject },
  );
  repo.sh("uv lock");
  repo.commit();

  expect(await repo.change(BREAK)).toBe(1);
  expect(await repo.change(TIDY)).toBe(0);
  expect(new Set(repo.noted("environments")).size === 1).toBe(isReused);
});
