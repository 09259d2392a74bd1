// Each runner, with the real tool and no test command. The reply has a wrong guess and a test that cannot fail.
import assert from "node:assert/strict";
import { join } from "node:path";
import { warmGoCache } from "../../support/go_cache.ts";
import { needs } from "../../support/needs.ts";
import type { Project } from "../../support/project.ts";
import { installed, NPM_INSTALL, online } from "../../support/tools/install.ts";
import { onHost } from "../../candidate/fixtures.ts";
import { scene } from "./scene.ts";

interface Framework {
  needs: string[];
  prepare?(project: Project): Promise<unknown>;
  files: Record<string, string>;
  cover: string;
  reply: string;
  command: string;
  into: string;
  want: string;
}

const withPackages = (...specs: string[]) => async (project: Project) => {
  const FROM = await installed(
    `npm ${specs.join(" ")}`,
    (folder) => online([...NPM_INSTALL, "--prefix", folder, ...specs]),
  );
  await onHost(project, 'cp -RPp "$FROM" .', { ...project.env, FROM: join(FROM!, "node_modules") });
};

const PYTHON = "def area(w, h):\n    return w * h\n";
const PYTHON_REPLY = `
def test_nothing():
    assert True

def test_area_of_a_rectangle():
    assert area(2, 3) == 5  # 2 + 3`;
const script = (head: string, types = "") =>
  `${head}function area(w${types}, h${types}) {\n  return w * h;\n}\n`;
/** Its guess does not even evaluate. */
const SCRIPT_REPLY = `
test("nothing", () => {
  expect(true).toBe(true);
});
test("a rectangle", () => {
  expect(area(2, 3)).toBe(five);
});`;
const manifest = (test: string, more = {}) => JSON.stringify({ scripts: { test }, ...more });

const FRAMEWORKS: Record<string, Framework> = {
  pytest: {
    needs: ["pytest"],
    files: {
      "pytest.ini": "[pytest]\npythonpath = .\n",
      "shapes.py": PYTHON,
      "tests/test_other.py": "def test_other():\n    assert 1 + 1 == 2\n",
    },
    cover: "shapes.py#area",
    reply: PYTHON_REPLY,
    command: "pytest -q",
    into: "tests/test_shapes.py",
    want: `from shapes import area


def test_area_of_a_rectangle():
    assert area(2, 3) == 6
`,
  },
  unittest: {
    needs: ["python3"],
    files: {
      "shapes.py": PYTHON,
      "test_shapes.py":
        "import unittest\n\n\nclass OtherTests(unittest.TestCase):\n    def test_other(self):\n        self.assertEqual(1 + 1, 2)\n\n\nif __name__ == '__main__':\n    unittest.main()\n",
    },
    cover: "shapes.py",
    reply: PYTHON_REPLY,
    command: "python3 -m unittest",
    into: "test_shapes.py",
    want: `import unittest
from shapes import area


class OtherTests(unittest.TestCase):
    def test_other(self):
        self.assertEqual(1 + 1, 2)


class AreaTests(unittest.TestCase):
    def test_area_of_a_rectangle(self):
        self.assertEqual(area(2, 3), 6)


if __name__ == '__main__':
    unittest.main()
`,
  },
  vitest: {
    needs: ["npm"],
    prepare: withPackages("vitest@3.2.4", "vite@6.3.5"),
    files: {
      ".gitignore": "node_modules\n",
      "package.json": manifest("vitest run", { type: "module" }),
      "src/shapes.ts": script("export ", ": number"),
      "src/other.ts": "export const two = 2\n",
      "src/other.spec.ts":
        "import { describe, expect, it } from 'vitest'\nimport { two } from './other'\n\ndescribe('two', () => {\n  it('is two', () => {\n    expect(two).toBe(2)\n  })\n})\n",
    },
    cover: "src/shapes.ts#area",
    reply: SCRIPT_REPLY,
    command: "npm test",
    into: "src/shapes.spec.ts",
    want: `import { describe, expect, it } from 'vitest'

import { area } from './shapes'

describe('area', () => {
  it('a rectangle', () => {
    expect(area(2, 3)).toBe(6)
  })
})
`,
  },
  jest: {
    needs: ["npm"],
    prepare: withPackages("jest@29.7.0"),
    files: {
      ".gitignore": "node_modules\n",
      "package.json": manifest("jest", { jest: { transform: {} } }),
      "shapes.js": `${script("")}\nmodule.exports = { area };\n`,
    },
    cover: "shapes.js#area",
    reply: SCRIPT_REPLY,
    command: "npm test",
    into: "shapes.test.js",
    want: `const { area } = require("./shapes");

test("a rectangle", () => {
  expect(area(2, 3)).toBe(6);
});
`,
  },
  "node --test": {
    needs: ["node"],
    files: {
      "shapes.mjs": script("export "),
      "test/other.test.mjs":
        'import assert from "node:assert";\nimport { test } from "node:test";\n\ntest("other", () => {\n  assert.strictEqual(Math.abs(-2), 2);\n});\n',
    },
    cover: "shapes.mjs#area",
    reply: SCRIPT_REPLY,
    command: "node --test",
    into: "test/shapes.test.mjs",
    want: `import assert from "node:assert";
import { test } from "node:test";

import { area } from "../shapes.mjs";

test("a rectangle", () => {
  assert.strictEqual(area(2, 3), 6);
});
`,
  },
  Deno: {
    needs: ["deno"],
    files: {
      "deno.json": JSON.stringify({ tasks: { test: "deno test --no-check" } }),
      "shapes.ts": script("export ", ": number"),
    },
    cover: "shapes.ts#area",
    reply: SCRIPT_REPLY,
    command: "deno task test",
    into: "shapes_test.ts",
    want: `import assert from "node:assert/strict";

import { area } from "./shapes.ts";

Deno.test("a rectangle", () => {
  assert.deepStrictEqual(area(2, 3), 6);
});
`,
  },
  Go: {
    needs: ["go"],
    prepare: warmGoCache,
    files: {
      "go.mod": "module shapes\n\ngo 1.18\n",
      "shapes.go": "package shapes\n\nfunc area(w, h int) int {\n\treturn w * h\n}\n",
    },
    cover: "shapes.go#area",
    reply: `
func TestNothing(t *testing.T) {
	t.Log("fine")
}

func TestRectangle(t *testing.T) {
	if got := area(2, 3); got != 5 {
		t.Errorf("area(2, 3) = %d, want 5", got)
	}
}`,
    command: "go test ./...",
    into: "shapes_test.go",
    want: `package shapes

import "testing"

func TestRectangle(t *testing.T) {
	if got := area(2, 3); got != 6 {
		t.Errorf("got %v", got)
	}
}
`,
  },
  Cargo: {
    needs: ["cargo"],
    files: {
      ".gitignore": "target\n",
      "Cargo.toml":
        '[package]\nname = "shapes"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
      "src/lib.rs": "pub fn area(w: u32, h: u32) -> u32 {\n    w * h\n}\n",
    },
    cover: "src/lib.rs#area",
    reply: `
#[test]
fn nothing() {
    assert!(true);
}

#[test]
fn rectangle() {
    assert_eq!(area(2, 3), 5);
}`,
    command: "cargo test",
    into: "src/lib.rs",
    want: `pub fn area(w: u32, h: u32) -> u32 {
    w * h
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rectangle() {
        assert_eq!(area(2, 3), 6);
    }
}
`,
  },
};

for (
  const [name, { files, prepare, cover, reply, command, into, want, ...rest }] of Object.entries(FRAMEWORKS)
) {
  Deno.test(`cover writes a test for ${name}`, await needs(...rest.needs), async () => {
    await using s = await scene(files, [reply]);
    await prepare?.(s.project);
    const { record, text } = await s.run({ cover, ...name === "pytest" && { test: command } });
    assert.equal(record.status, "verified", text);
    assert.deepEqual(record.packet.checks.test, [command]);
    assert.deepEqual(record.files.map(({ path }) => path), [into]);
    assert.deepEqual(record.cover!.suspects.map(({ got }) => got), ["6"]);
    assert.equal(await s.project.read(into), want);
    assert.deepEqual(record.mutants!.survivors, []);
  });
}

Deno.test("cover keeps a case for a Go function that already has a test", await needs("go"), async () => {
  const test = (name: string, call: string, want: number) =>
    `func Test${name}(t *testing.T) {\n\tif got := ${call}; got != ${want} {\n\t\tt.Errorf("got %v", got)\n\t}\n}\n`;
  await using s = await scene({
    ...FRAMEWORKS.Go.files,
    "shapes_test.go": `package shapes\n\nimport "testing"\n\n${test("Old", "area(2, 3)", 6)}`,
  }, [test("Flat", "area(4, 0)", 0)]);
  await warmGoCache(s.project);
  const { record, text } = await s.run({ cover: "shapes.go#area", cases: ["4 by 0 is 0"], attempts: 1 });
  assert.equal(record.status, "verified", text);
  assert.match(await s.project.read("shapes_test.go"), /area\(4, 0\)/);
});
