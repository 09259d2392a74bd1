import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { decodeSource, encodeSource, isBinary } from "../../src/text/encoding.ts";
import { SEEDED } from "../edit/support.ts";

const raw = (text: string) => Buffer.from(text, "latin1");
const wide = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

const cases: [name: string, before: Buffer, after: Buffer][] = [
  ["mixed line ends", raw("a\r\nold\nb\r\n"), raw("a\r\nn\xc3\xa9w\n2\nb\r\n")],
  ["CR alone", raw("a\rold\r"), raw("a\rn\xc3\xa9w\r2\r")],
  ["a BOM and no final newline", raw("\xef\xbb\xbfa\r\nold"), raw("\xef\xbb\xbfa\r\nn\xc3\xa9w\r\n2")],
  ["UTF-16LE", wide("ü\r\nold\r\n"), wide("ü\r\nnéw\r\n2\r\n")],
  ["UTF-16BE", wide("ü\nold\n").swap16(), wide("ü\nnéw\n2\n").swap16()],
  ["Latin-1", raw("\xfc\nold\n"), raw("\xfc\nn\xe9w\n2\n")],
  ["Latin-1 that is only declared", raw("# coding: latin-1\nold\n"), raw("# coding: latin-1\nn\xe9w\n2\n")],
  ["a stray byte in UTF-8", raw("\xc3\xbc\n\xff\nold\n"), raw("\xc3\xbc\n\xff\nn\xc3\xa9w\n2\n")],
];
for (const [name, before, after] of cases) {
  Deno.test(`an edit keeps ${name}`, () => {
    const text = decodeSource(before, "a").replace("old", "néw\n2");
    assert.deepEqual(Buffer.from(encodeSource(text, before, "a")), after);
  });
}

const declared: [head: string, bytes: string, text: string][] = [
  ["# coding=gb2312", "\xd6\xd0\xa1\xe3", "中°"],
  ["#!/usr/bin/ruby\n# encoding: Shift_JIS", "\x95\x5c\x81\x8b", "表°"],
  ["# -*- coding: cp932 -*-", "\x95\x5c", "表"],
  ['<?xml version="1.0" encoding="EUC-KR"?>', "\xc7\xd1", "한"],
  ['@charset "koi8-r";', "\xd6", "ж"],
];
for (const [head, bytes, text] of declared) {
  Deno.test(`a file that opens with ${JSON.stringify(head)} is read and written in that encoding`, () => {
    const before = raw(`${head}\n${bytes}\n`);
    assert.equal(decodeSource(before, "a"), `${head}\n${text}\n`);
    assert.deepEqual(
      Buffer.from(encodeSource(`${head}\n${text}\nx${text}`, before, "a")),
      raw(`${head}\n${bytes}\nx${bytes}`),
    );
    assert.throws(() => encodeSource(`${head}\n😀`, before, "a"), /cannot hold/);
  });
}

Deno.test("a binary file, and a character that the encoding lacks, are refused", () => {
  assert.throws(() => decodeSource(raw("a\0b"), "a.bin"), /a\.bin is a binary file/);
  assert.throws(() => encodeSource("ü\n→\n", raw("\xfc\n"), "a.py"), /cannot hold "→"/);
});

const anyText = fc
  .tuple(
    fc.constantFrom("", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"),
    fc.array(
      fc.constantFrom("a", "b", "\n", "\r\n", "\r", "\xc3\xa9", "\xe9", "\x81", "\xd8", "\xef\xbb\xbf"),
      { maxLength: 40 },
    ),
  )
  .map(([mark, parts]) => raw(mark + parts.join("")))
  .filter((bytes) => !isBinary(bytes));

Deno.test("any text file is written back byte for byte, and an added line reads back", () => {
  fc.assert(
    fc.property(anyText, (bytes) => {
      const text = decodeSource(bytes, "a");
      assert.deepEqual(Buffer.from(encodeSource(text, bytes, "a")), bytes);
      assert.equal(decodeSource(encodeSource(`new\n${text}`, bytes, "a"), "a"), `new\n${text}`);
    }),
    SEEDED,
  );
});
