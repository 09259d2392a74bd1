import assert from "node:assert/strict";
import conventions from "../../assets/conventions.json" with { type: "json" };
import { grammarPath, readGrammar } from "../../src/core/runtime.ts";
import { fenceFits, GRAMMARS, languageOf, LANGUAGES } from "../../src/syntax/languages/registry.ts";

Deno.test("no ending belongs to two languages, and no two grammars share a file in the app", () => {
  for (const words of [LANGUAGES.flatMap(({ endings }) => endings.split(" ")), GRAMMARS.map(grammarPath)]) {
    assert.deepEqual(words, [...new Set(words)]);
  }
});

Deno.test("each set of conventions belongs to a language", () => {
  const used = new Set(LANGUAGES.map((language) => language.conventions));
  assert.deepEqual(Object.keys(conventions).filter((key) => !used.has(key)), []);
});

Deno.test("languageOf() goes by the name, and then by the #! line", () => {
  const cases = [
    ["src/A.TSX", "", "tsx"],
    ["Gemfile", "", "ruby"],
    ["bin/tool", "#!/usr/bin/env python3.12\n", "python"],
    ["bin/tool", "#!/bin/sh\n", "bash"],
    ["bin/tool", "#!/usr/bin/env node\n", "javascript"],
    ["bin/tool.rb", "#!/bin/sh\n", "ruby"],
    ["bin/tool", "#!/usr/bin/fish\n", "text"],
  ];
  assert.deepEqual(cases.map(([path, text]) => [path, text, languageOf(path, text).fence]), cases);
});

Deno.test("fenceFits() goes by the family, and keeps a shell block out of plain text", () => {
  const cases = [
    ["js", "a.ts", true],
    ["C++", "a.c", true],
    ["xml", "a.vue", true],
    ["diff", "a.py", true],
    ["python", "notes.txt", true],
    ["python", "a.go", false],
    ["sh", "notes.txt", false],
  ];
  assert.deepEqual(cases.map(([word, path]) => [word, path, fenceFits(word, languageOf(path))]), cases);
});

Deno.test("readGrammar() gives out nothing but a package's .wasm file", async () => {
  for (
    const specifier of ["./runtime.ts", "../a/b.wasm", "yaml/package.json", `${import.meta.url}#/a.wasm`]
  ) {
    await assert.rejects(readGrammar(specifier), /is no grammar/);
  }
});
