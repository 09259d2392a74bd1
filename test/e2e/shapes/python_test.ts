import { join } from "node:path";
import { inspect } from "../../../src/candidate/plain_files.ts";
import { runProcess } from "../../../src/core/process.ts";
import { onHost } from "../../candidate/fixtures.ts";
import { skipUnless } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { holdsInEveryKind, ONLINE, TOOLS } from "./shape.ts";

const PACKAGES = ["pytest==8.3.5", "setuptools==75.3.2"];
const WHEELS = join(TOOLS, `wheels-${PACKAGES.join("-").replaceAll("==", "")}`);

async function haveWheels() {
  const { stdout } = await runProcess(["python3", "-m", "pip", "--help"], { env: ONLINE });
  if (!stdout.includes("--python")) return false;
  if (inspect(WHEELS)) return true;
  const download = [
    "python3",
    "-m",
    "pip",
    "download",
    "-q",
    "--no-cache-dir",
    "-d",
    `${WHEELS}.part`,
    ...PACKAGES,
  ];
  if ((await runProcess(download, { env: ONLINE })).code !== 0) return false;
  await Deno.rename(`${WHEELS}.part`, WHEELS);
  return true;
}

const total = (operator: string) => `def total(price, tax):\n    return price ${operator} tax\n`;

Deno.test(
  "Python with a src layout, a virtualenv, an editable install and pytest",
  skipUnless(await haveWheels()),
  async (t) => {
    await using project = await Project.create({
      "pyproject.toml":
        '[project]\nname = "shop"\nversion = "1"\n[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n',
      ".gitignore": ".venv\n__pycache__\n*.egg-info\n",
      "src/shop/__init__.py": "",
      "src/shop/prices.py": total("-"),
      "tests/test_prices.py":
        "from shop.prices import total\n\ndef test_total():\n    assert total(10, 2) == 12\n",
    });
    const install =
      `python3 -m pip --python .venv/bin/python install -q --no-compile --no-index -f "$WHEELS"`;
    // The user's own run leaves bytecode of the old code behind.
    await onHost(
      project,
      `python3 -m venv --without-pip .venv && ${install} pytest setuptools && ${install} --no-build-isolation -e . && ! .venv/bin/pytest -q`,
      { ...project.env, WHEELS },
    );
    const shape = {
      project,
      file: "src/shop/prices.py",
      test: ".venv/bin/pytest -q",
      good: total("+"),
      bad: total("*"),
    };
    await holdsInEveryKind(t, shape, /assert 20 == 12/);
  },
);
