import assert from "node:assert/strict";
import { liveProject, untilVerified } from "../support/live.ts";
import { needs } from "../support/needs.ts";
import { needsSandbox } from "../support/sandbox.ts";

const FILES = {
  "shop.py": "def total(price, quantity):\n    return price + quantity\n",
  "test_shop.py": `import unittest
from shop import total


class TotalTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total(3, 4), 12)
`,
};
const TASK = "total in shop.py adds price and quantity, but it should multiply them. Fix it.";

Deno.test("a real model fixes a one-line bug through tools", {
  ignore: needsSandbox.ignore || (await needs("python3")).ignore,
}, async () => {
  await using project = await liveProject(FILES);
  const flags = ["--test", "python3 -m unittest test_shop", "--max-steps", "6"];
  assert.equal((await untilVerified(project, "agent", TASK, ...flags)).applied, true);
  assert.match(await project.read("shop.py"), /\*/);
  assert.equal(await project.read("test_shop.py"), FILES["test_shop.py"]);
});
