import type { Packet } from "../../src/packet/packet.ts";
import { parsePacket } from "../../src/packet/parse.ts";
import { block } from "./scripted_server.ts";

export const CALC = "def add(a, b):\n    return 0\n\n\ndef double(a):\n    return 0\n";

export const CALC_TESTS = `import unittest

from calc import add, double


class CalcTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)

    def test_double(self):
        self.assertEqual(double(4), 8)
`;

export const packetOf = (keys: string, goal = "Make it right."): string => `---\n${keys}\n---\n${goal}\n`;

export const calcPacket = (name: "add" | "double", more = ""): string =>
  packetOf(
    `files: calc.py#${name}\ntest: python3 -m unittest test_calc.CalcTest.test_${name}\n${more}`,
    `Mend ${name}.`,
  );

/** A module with two broken functions, its tests, and a packet for each. */
export const CALC_PROJECT = {
  "calc.py": CALC,
  "test_calc.py": CALC_TESTS,
  "add.md": calcPacket("add"),
  "double.md": calcPacket("double"),
};

export const addReply = (expression: string): string =>
  block("calc.py", `def add(a, b):\n    return ${expression}`);
export const DOUBLE_REPLY = block("calc.py", "def double(a):\n    return 2 * a");

export const written = (...texts: string[]): { packet: Packet; text: string }[] =>
  texts.map((text) => ({ packet: parsePacket(text, "packet.md"), text }));
