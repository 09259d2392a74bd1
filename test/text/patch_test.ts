import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { diffLines } from "../../src/text/line_diff.ts";
import { countLines, unifiedPatch } from "../../src/text/patch.ts";
import { needs } from "../support/needs.ts";
import { SEEDED } from "../edit/support.ts";

const raw = (text: string) => Buffer.from(text, "latin1");

Deno.test({ name: "git applies the patch of any change", ...await needs("git") }, async () => {
  const content = fc.option(
    fc.array(fc.constantFrom("a\n", "b\n", "c\r\n", "\n", "\xe9", "-- x\n", "d\n", "e\n", "f\n", "g", "\0"), {
      maxLength: 14,
    })
      .map((parts) => raw(parts.join(""))),
  );
  const changes = (await fc.sample(fc.tuple(content, content), SEEDED))
    .map(([before, after], index) => ({
      path: `${["plain", "with space", "été"][index % 3]}${index}`,
      before,
      after,
    }));
  const folder = await Deno.makeTempDir();
  try {
    for (const { path, before } of changes) if (before) await Deno.writeFile(join(folder, path), before);
    execFileSync("git", ["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"], {
      cwd: folder,
      input: unifiedPatch(changes),
    });
    for (const { path, after } of changes) {
      assert.deepEqual(existsSync(join(folder, path)) ? readFileSync(join(folder, path)) : null, after, path);
    }
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
});

Deno.test("unifiedPatch() carries a change of mode, with or without one of content", () => {
  const patch = (after: string, mode: number) =>
    Buffer.from(unifiedPatch([{ path: "a", before: raw("x\n"), after: raw(after), mode }])).toString();
  assert.equal(patch("x\n", 0o755), "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n");
  assert.match(patch("y\n", 0o644), /\nold mode 100755\nnew mode 100644\n--- a\/a\n/);
});

Deno.test("countLines() counts the lines of UTF-8 and of UTF-16 alike", () => {
  for (const encoding of ["utf8", "utf16le"] as const) {
    const [before, after] = ["a\nb\nc\n", "a\nx\ny\nc\n"].map((text) =>
      Buffer.from(`\ufeff${text}`, encoding)
    );
    assert.deepEqual(countLines({ path: "a", before: before!, after: after! }), { added: 2, removed: 1 });
  }
});

Deno.test("diffLines() finds each of 10,000 changes in 100,000 lines", () => {
  const before = Array.from({ length: 100_000 }, (_, n) => `${n}`);
  const changes = diffLines(before, before.map((line, n) => n % 10 === 5 ? "x" : line));
  assert.equal(changes.length, 10_000);
  assert.ok(
    changes.every(({ from, to, newFrom, newTo }) =>
      from % 10 === 5 && to === from + 1 && newFrom === from && newTo === to
    ),
  );
});
