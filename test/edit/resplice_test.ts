import assert from "node:assert/strict";
import { resplice } from "../../src/edit/resplice.ts";
import { sourceFile, syntax } from "./support.ts";

const file = (imports: string, ...definitions: string[]) =>
  `import os\n${imports}\n\n${definitions.join("\n\n")}`;
const def = (name: string, value: string) => `def ${name}():\n    return ${value}\n`;
const [A, B, NEW_A, H] = [def("a", "0"), def("b", "0"), def("a", "re.I + h()"), def("h", "1")];
const PROPOSED = file("import re\n", H, NEW_A, B);

const cases: [name: string, target: string, proposed: string, current: string, want: string | null][] = [
  [
    "brings its imports and helpers along",
    "m.py#a",
    PROPOSED,
    file("import sys\n", A, def("b", "sys")),
    file("import sys\nimport re\n", H, NEW_A, def("b", "sys")),
  ],
  ["does not bring back what was deleted", "m.py#a", PROPOSED, file("", A), file("import re\n", H, NEW_A)],
  [
    "shares a helper that another run added",
    "m.py#a",
    PROPOSED,
    file("", A, B, H),
    file("import re\n", NEW_A, B, H),
  ],
  ["gives up on another helper of the same name", "m.py#a", PROPOSED, file("", A, B, def("h", "2")), null],
  [
    "adds a new symbol beside another run's",
    "m.py#h",
    file("", A, B, H),
    file("", A, B, def("c", "0")),
    file("", A, B, def("c", "0"), H),
  ],
  ["removes a symbol", "m.py#a", file("", B), file("", A, B, H), file("", B, H)],
  ["gives up on a whole-file target", "m.py", PROPOSED, file("", A, B, H), null],
];
for (const [name, target, proposed, current, want] of cases) {
  Deno.test(`resplice() ${name}`, async () => {
    const { path, targets } = sourceFile(target, null);
    assert.equal(await resplice(syntax, { path, targets, base: file("", A, B), proposed, current }), want);
  });
}
