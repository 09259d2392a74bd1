import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { breakTarget } from "../../../src/verify/doubts/break_target.ts";
import { needs } from "../../support/needs.ts";
import { sourceFile, syntax } from "../../edit/support.ts";

const programs: [program: string, target: string, text: string, call: string][] = [
  ["python3", "a.py#f", 'def f():  # note\n    """Doc."""\n    return 1\n', "f()"],
  ["python3", "a.py#A", "class A:\n    def m(self): return 1\n", "A().m()"],
  ["node", "a.js#f", "const f = () => ({ a: 1 });\n", "f();"],
  ["bash", "a.sh#f", "f() {\n  true\n}\n", "f"],
];
for (const [program, target, text, call] of programs) {
  Deno.test(
    { name: `a broken ${target} loads, but fails when called`, ...await needs(program) },
    async () => {
      const broken = await breakTarget(syntax, sourceFile(target, text));
      const passes = (input: string) => spawnSync(program, ["-"], { input }).status === 0;
      const whole = await breakTarget(syntax, sourceFile(target.split("#")[0]!, text), text);
      assert.deepEqual([text + call, broken, broken + call, whole].map(passes), [true, true, false, false]);
    },
  );
}
