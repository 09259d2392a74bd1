import { onHost } from "../../candidate/fixtures.ts";
import { needsOnPosix, skipUnless } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { installed, online } from "../../support/tools/install.ts";
import { holdsInEveryKind } from "./shape.ts";

const PACKAGES = ["pytest==8.3.5", "setuptools==75.3.2"];
const WHEELS = (await needsOnPosix("python3", "pip3")).ignore ? undefined : await installed(
  `wheels ${PACKAGES.join(" ")}`,
  (folder) => online(["pip3", "download", "-q", "--no-cache-dir", "-d", folder, ...PACKAGES]),
);

const total = (operator: string) => `def total(price, tax):\n    return price ${operator} tax\n`;

Deno.test(
  "Python with a src layout, a virtualenv, an editable install and pytest",
  skipUnless(WHEELS !== undefined),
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
    const install = `pip3 --python .venv/bin/python install -q --no-compile --no-index -f "$WHEELS"`;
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
