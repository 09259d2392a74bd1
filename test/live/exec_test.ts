import assert from "node:assert/strict";
import { runProcess } from "../../src/core/process.ts";
import { liveProject, untilVerified } from "../support/live.ts";
import { packetOf } from "../support/samples.ts";
import { needsSandbox } from "../support/sandbox.ts";

const TESTS = `import unittest

from numeric import largest


class LargestTest(unittest.TestCase):
    def test_largest(self):
        self.assertEqual(largest(3, 9), 9)
        self.assertEqual(largest(4, -1), 4)
`;

Deno.test(
  "a real model mends one function of a long file, and the rest keeps its bytes",
  needsSandbox,
  async () => {
    const rest = Array.from({ length: 300 }, (_, i) => `def plus_${i}(x):\n    return x + ${i}\n\n\n`).join(
      "",
    );
    await using project = await liveProject({
      "numeric.py": `${rest}def largest(a, b):\n    return min(a, b)\n`,
      "test_numeric.py": TESTS,
      "packet.md": packetOf(
        "files: numeric.py#largest\ntest: python3 -m unittest",
        "`largest` calls min, but it must call max. Fix it.",
      ),
    });
    assert.partialDeepStrictEqual(await untilVerified(project, "exec", "packet.md"), {
      applied: true,
      tests: { before: "failed", after: "passed" },
    });
    assert.ok((await project.read("numeric.py")).includes(rest));
    assert.equal(
      (await runProcess(["python3", "-m", "unittest"], { cwd: project.root, env: project.env })).code,
      0,
    );
  },
);
