import assert from "node:assert/strict";
import { readGrammar } from "../../../src/core/runtime.ts";
import { Syntax } from "../../../src/syntax/parsers.ts";
import { declarationOf } from "../../../src/tasks/fix/declaration.ts";
import { slice } from "../../../src/text/spans.ts";

Deno.test("finds where a variable gets its value, unless the code allows for its having none", async () => {
  const parse = (await new Syntax(readGrammar).treesFor({ path: "a.ts", text: "" }))!;
  // The last `v` is flagged.
  const cases: [code: string, subject: string | undefined, declaration?: string][] = [
    ["const v = a[0]; if (b) { return v.x; }", "v", "const v = a[0];"],
    ["const v = 1; { const v = a[0]; b[v] = 1; }", undefined, "const v = a[0];"],
    ["const v = a[0]; return v.x.y;", "v.x"],
    ["const v = a[0]; g(v.x);", undefined],
    ["{ const v = 1; } return v.x;", "v"],
    ["const v = a[0]; if (!v) g(); return v.x;", "v"],
    ["const v = a[0]; if (v) g(); return v.x;", "v"],
    ["const v = a[0]; g(v?.x); return v.x;", "v"],
    ["let v = a[0]; v = b[0]; return v.x;", "v"],
  ];
  for (const [code, subject, declaration] of cases) {
    const text = `function f() { ${code} }`;
    using tree = parse(text)!;
    const start = text.lastIndexOf("v");
    const span = declarationOf(tree.rootNode, { start, end: start + 1 }, subject);
    assert.equal(span && slice(text, span), declaration, code);
  }
});
