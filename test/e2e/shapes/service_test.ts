import assert from "node:assert/strict";
import { hostService } from "../../candidate/fixtures.ts";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { needsSandbox } from "../../support/sandbox.ts";
import { expectStatus, holdsInEveryKind } from "./shape.ts";

const total = (operator: string) => `def total(price, tax):\n    return price ${operator} tax\n`;
const ignore = needsSandbox.ignore || (await needs("python3")).ignore;

Deno.test("a project whose tests need a service on the host's loopback", { ignore }, async (t) => {
  await using service = hostService("2");
  await using project = await Project.create({
    "prices.py": total("-"),
    "test_prices.py": `import unittest
from urllib.request import urlopen
from prices import total

class Prices(unittest.TestCase):
    def test_total(self):
        tax = int(urlopen("http://127.0.0.1:${service.port}/tax").read())
        self.assertEqual(total(10, tax), 12)
`,
  });
  const shape = {
    project,
    file: "prices.py",
    test: "python3 -m unittest",
    good: total("+"),
    bad: total("*"),
  };

  await t.step("stops before any token is spent, and names the grant", async () => {
    const receipt = await expectStatus(shape, shape.good, "invalid");
    assert.match(JSON.stringify(receipt), new RegExp(`lex allow --port ${service.port}`));
    assert.deepEqual([receipt.chats, service.requests], [0, 0]);
  });
  assert.equal((await project.lex("allow", "--port", `${service.port}`)).code, 0);
  await holdsInEveryKind(t, shape, /20 != 12/);
});
