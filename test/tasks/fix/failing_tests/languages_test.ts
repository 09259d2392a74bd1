import assert from "node:assert/strict";
import { packetWith } from "../../../../src/packet/packet.ts";
import { previewTests } from "../../../../src/tasks/fix/failing_tests/mend_tests.ts";
import { warmGoCache } from "../../../support/go_cache.ts";
import { needs } from "../../../support/needs.ts";
import { Project } from "../../../support/project.ts";

// In each, `rate` is wrong for a big order. No test names it, no traceback holds it, and a passing test runs it too.
// The rest is code in which a probe is hard to place.

const PYTHON = `"""Prices."""
from __future__ import annotations


def rate(count):
    """Percent."""
    if count > 9: return 91
    return 100


class Cart:
    def total(self, count):
        # Rounded down.
        match count:
            case 0:
                return 0
        return count * rate(count) // 10
`.replaceAll("\n", "\r\n");

const SCRIPT = `#!/usr/bin/env node
function rate(count) {
  "use strict"
  if (count > 9) {
    return 91
  }
  return 100
}
export const total = (count) => count * rate(count) / 10
export class Cart extends Array {
  constructor() { super() }
  kind(n) { switch (n) { case 1: return { n }; default: return () => ({}) } }
}`;

const GO = `package shop

func rate(count int) int {
	switch {
	case count > 9:
		return 91
	}
	return 100
}

func Total(count int) int { return count * rate(count) / 10 }

func wait(in chan int) (n int) {
again:
	select {
	case in <- 1:
		goto again
	case n = <-in:
	}
	return
}
`;

const RUST = `//! Prices.
#![no_std]
#![deny(warnings)]
const fn tenth(n: u32) -> u32 { n / 10 }
mod rates {
    pub fn rate(count: u32) -> u32 {
        if count > 9 { return 91; }
        #[cfg(debug_assertions)]
        { 100 }
        #[cfg(not(debug_assertions))]
        { 100 }
    }
}
pub fn total(count: u32) -> u32 { tenth(count * rates::rate(count)) }
#[cfg(test)]
mod tests {
    #[test]
    fn few() { assert_eq!(super::total(1), 10); }
    #[test]
    fn many() { assert_eq!(super::total(10), 90); }
}
`;

const cases: [name: string, programs: string[], command: string, files: Record<string, string>][] = [
  ["unittest", ["python3"], "python3 -m unittest", {
    "shop.py": PYTHON,
    "test_shop.py":
      "import unittest\nfrom shop import Cart\ncost = Cart().total\nclass T(unittest.TestCase):\n" +
      "    def test_few(self): self.assertEqual(cost(1), 10)\n" +
      "    def test_many(self): self.assertEqual(cost(10), 90)\n",
  }],
  ["node --test", ["node"], "node --test shop.test.mjs", {
    "shop.mjs": SCRIPT,
    "shop.test.mjs":
      'import test from "node:test"\nimport assert from "assert"\nimport { total } from "./shop.mjs"\n' +
      "for (const [count, sum] of [[10, 90], [1, 10]]) test(`${count} items`, () => assert.equal(total(count), sum))\n",
  }],
  ["deno test, with no leave to write", [], `${Deno.execPath()} test`, {
    "shop.ts": SCRIPT.replace(/\((count|n)\)(?= [{=])(?! \{ case)/g, "($1: number)"),
    "shop.test.ts": 'import { total } from "./shop.ts";\n' +
      'Deno.test({ name: "many", fn() { if (total(10) !== 90) throw new Error("no"); } });\n' +
      'Deno.test(function few() { if (total(1) !== 10) throw new Error("no"); });\n',
  }],
  ["go test", ["go"], "go test ./...", {
    "go.mod": "module shop\n\ngo 1.18\n",
    "shop/shop.go": GO,
    "shop/shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestShop(t *testing.T) {\n' +
      '\tt.Run("many", func(t *testing.T) {\n\t\tt.Parallel()\n\t\tif Total(10) != 90 {\n\t\t\tt.Error("no")\n\t\t}\n\t})\n' +
      '\tt.Run("few", func(t *testing.T) { Total(1) })\n}\n',
  }],
  ["cargo test", ["cargo"], "cargo test --lib", {
    "Cargo.toml":
      '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[profile.dev]\ndebug = false\n',
    "src/lib.rs": RUST,
  }],
];

for (const [name, programs, command, files] of cases) {
  Deno.test(`coverage alone finds the fault under ${name}`, await needs(...programs), async () => {
    await using project = await Project.create(files);
    if (programs.includes("go")) await warmGoCache(project);
    const before = await project.snapshot();
    const packet = packetWith({ order: { kind: "fix", command } });
    const { json } = await previewTests(await project.job({ sandbox: "off" }), packet);
    const [first, second] = json.places;
    assert.match(`${first.symbol} ${second.symbol}`, /^(?:rates\.)?rate (?:Cart\.)?[Tt]otal$/);
    assert.ok(json.coverage && first.score > second.score + 0.1, JSON.stringify(json.places));
    assert.deepEqual(await project.snapshot(), before);
  });
}
