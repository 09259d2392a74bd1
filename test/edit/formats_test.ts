import { block, type ReplyCase, testReplies } from "./support.ts";

/** A file of each kind that is edited as lines, and a change to it. */
const FILES: [path: string, text: string, old: string, next: string][] = [
  ["a.scss", "$pad: 2px;\n\n.card {\n  margin: $pad;\n  color: teal;\n}\n", "teal", "plum"],
  ["a.css", "h1 {\n  color: teal;\n}\n\nh2 {\n  margin: 0;\n}\n", "teal", "plum"],
  ["a.sql", "SELECT name,\n  price\nFROM fruit\nWHERE colour = 'teal'\nORDER BY price;\n", "teal", "plum"],
  ["a.yml", "theme:\n  colour: teal\n  width: 80\nname: orchard\n", "teal", "plum"],
  ["a.toml", '[theme]\ncolour = "teal"\nwidth = 80\n\n[site]\nname = "orchard"\n', "teal", "plum"],
  ["a.ini", "[theme]\ncolour = teal\nwidth = 80\n\n[site]\nname = orchard\n", "teal", "plum"],
  ["a.html", '<main>\n  <h1>Orchard</h1>\n  <p class="teal">Open daily.</p>\n</main>\n', "teal", "plum"],
  ["a.lua", 'local M = {}\n\nfunction M.colour()\n  return "teal"\nend\n\nreturn M\n', "teal", "plum"],
  ["a.tf", 'resource "box" "main" {\n  colour = "teal"\n  width  = 80\n}\n', "teal", "plum"],
  ["Dockerfile", 'FROM alpine\nENV COLOUR=teal\nCOPY . /orchard\nCMD ["serve"]\n', "teal", "plum"],
  ["site.conf", "listen 80\ncolour teal\nroot /orchard\nworkers 4\n", "teal", "plum"],
  ["a.md", "# Orchard\n\nThe gate is teal.\n\nIt opens at nine.\n", "teal", "plum"],
];

const forEach = (
  name: string,
  reply: (next: string, text: string, path: string) => string,
  isUsed = false,
): ReplyCase[] =>
  FILES.map(([path, text, ...change]) => [
    `${name}, in ${path}`,
    path,
    text,
    { bare: reply(text.replace(...change).trimEnd(), text.trimEnd(), path) },
    isUsed ? change : /^no_code/,
    "Use the other colour.",
  ]);

const asDiff = (next: string, text: string): string =>
  text.split("\n").map((line, at) => [line, next.split("\n")[at]!])
    .map(([old, line]) => old === line ? ` ${old}` : `-${old}\n+${line}`).join("\n");

const VUE =
  '<template>\n  <b @click="bump">{{ n }}</b>\n</template>\n\n<script>\nexport default {\n  methods: {\n    bump() {\n      this.n += 1;\n    },\n  },\n};\n</script>\n\n<style>\nb {\n  top: 0;\n}\n</style>\n';
const SVELTE = "<script>\n  let n = 0;\n</script>\n\n<b>{n}</b>\n<i>of ten</i>\n";
const MAKE = "all: a\n\techo one\n\na:\n\ttouch a\n";
const NOTEBOOK = '{\n "cells": [\n  {"source": ["x = 1"]}\n ],\n "nbformat": 4\n}\n';
const replacing = (old: string, next: string) => `<<<<<<< SEARCH\n${old}\n=======\n${next}\n>>>>>>> REPLACE`;
const YAML = "db:\n  host: a\n  pool:\n    size: 1\nweb:\n  host: b\n";
const TOML = '[db]\nhost = "a"\n\n[web]\nhost = "b"\n';

testReplies({
  "writes": [
    ...forEach("the whole file", (next) => block(next), true),
    ...forEach("signed lines", (next, text, path) => block(asDiff(next, text), `path=${path}`), true),
    ...forEach(
      "a patch envelope",
      (next, text, path) =>
        block(`*** Begin Patch\n*** Update File: ${path}\n@@\n${asDiff(next, text)}\n*** End Patch`),
      true,
    ),
    ...forEach(
      "numbered lines",
      (next) => block(next.split("\n").map((line, at) => `${at + 1}|${line}`).join("\n")),
      true,
    ),
    ...forEach("the file without its end token", (next) => block(`${next}\n<|eot_id|>`), true),
    ["a method of a Vue component", "a.vue#bump", VUE, "bump() {\n  this.n += 2;\n}", ["+= 1", "+= 2"]],
    ["a Vue component whose template changes", "a.vue", VUE, VUE.replace("{{ n }}", "{{ n }}!"), [
      "{{ n }}",
      "{{ n }}!",
    ]],
    [
      "a Vue component's method, sent in its script",
      "a.vue#bump",
      VUE,
      /<script>[^]*<\/script>/.exec(VUE)![0].replace("1", "2"),
      ["+= 1", "+= 2"],
    ],
    [
      "a Vue component with the style that the reply leaves out",
      "a.vue",
      VUE,
      VUE.replace(/<style[^]*/, "").replace("1", "2"),
      ["+= 1", "+= 2"],
    ],
    [
      "a Vue component's method, in a shell of its options",
      "a.vue",
      VUE.replace("  methods", '  props: ["n"],\n  methods'),
      "export default {\n  methods: {\n    bump() {\n      this.n += 2;\n    },\n  },\n};",
      ["+= 1", "+= 2"],
    ],
    ["one rule of a style sheet", "a.css", FILES[1]![1], "h2 {\n  margin: 1px;\n}", [
      "margin: 0",
      "margin: 1px",
    ]],
    ["one key of a YAML file, inside its owners", "a.yml", YAML, "db:\n  pool:\n    size: 2", [
      "size: 1",
      "size: 2",
    ]],
    [
      "a YAML file with the inner key that the reply overlooks",
      "a.yml",
      YAML,
      YAML.replace("  host: a\n", "").replace("1", "2"),
      ["1", "2"],
    ],
    ["a YAML file with an inner key renamed", "a.yml", YAML, YAML.replace("size", "max"), ["size", "max"]],
    ["one table of a TOML file", "a.toml", TOML, '[web]\nhost = "c"', ['"b"', '"c"']],
    [
      "one table of a TOML array",
      "a.toml#bin",
      '[[bin]]\nname = "a"\n\n[[bin]]\nname = "b"\n',
      '[[bin]]\nname = "b"\ndoc = false',
      ['"b"', '"b"\ndoc = false'],
    ],
    [
      "a nested key whose name the top level has too",
      "a.yml#job.env",
      "env:\n  a: 1\njob:\n  env:\n    a: 2\n    b: 2\n",
      "env:\n  a: 3",
      ["a: 2", "a: 3"],
    ],
    ["a CSS rule alone", "a.css#h2", FILES[1]![1], "h2 {\n  margin: 1px;\n}", ["margin: 0", "margin: 1px"]],
    ["a YAML key alone", "a.yml#db.pool", YAML, "pool:\n  size: 2", ["size: 1", "size: 2"]],
    ["a TOML table alone", "a.toml#web", TOML, '[web]\nhost = "c"', ['"b"', '"c"']],
    ["a recipe with tabs", "Makefile", MAKE, MAKE.replaceAll("\t", "  ").replace("one", "two"), [
      "one",
      "two",
    ]],
    [
      "a replaced recipe with tabs",
      "lib/rules.mk",
      MAKE,
      replacing("    echo one", "    echo two\n    echo three"),
      ["one", "two\n\techo three"],
    ],
    ["a dotfile without the tag below its fence", ".gitignore", null, "gitignore\ndist", "dist\n"],
    [
      "a last line like the file's own",
      "ssh.conf",
      "Host a\n",
      "Host b\nMatch user me",
      "Host b\nMatch user me\n",
    ],
    ["a last paragraph", "a.md", "# Gate\n", "# Door\n\nNote: it is shut.", "# Door\n\nNote: it is shut.\n"],
    [
      "a word that the goal shortens",
      "a.ini",
      "a = 1\nb = production\n",
      "a = 1\nb = prod",
      ["uction", ""],
      "Use prod.",
    ],
    [
      "a PHP function that holds markup",
      "a.php#show",
      "<?php\nfunction show() {\n    ?><b>1</b><?php\n}\n",
      "function show() {\n    ?><b>2</b><?php\n}",
      ["1", "2"],
    ],
    ["a new Makefile with tabs", "Makefile", null, "all:\n    echo one", "all:\n\techo one\n"],
    ["a notebook that stays JSON", "a.ipynb", NOTEBOOK, replacing("x = 1", "x = 2"), ["x = 1", "x = 2"]],
  ],
  "refuses": [
    ...forEach("a stray marker", (next) => block(`${next}\n>>>>>>> REPLACE`)),
    ...forEach("two versions around a divider", (next, text) => block(`${text}\n=======\n${next}`)),
    ...forEach(
      "commentary alone",
      () =>
        block(
          "To do this, find the colour.\nThen write the new one in its place.\nThe other lines are fine.\nSave the file afterwards.",
        ),
    ),
    ...forEach(
      "commentary in lower case",
      () =>
        block(
          "we need to swap the colour here\nso look for the old one\nand put the new one there\nthat should be all",
        ),
    ),
    ...forEach("a block that stops in a word", (next) => `\`\`\`\n${next.slice(0, -3)}`),
    ...forEach("a sentence above the content", (next) => block(`Here is the updated file:\n${next}`)),
    ...forEach(
      "a sentence below the content",
      (next) => block(`${next}\n\nI changed the colour as you asked`),
    ),
    ...[
      "Note: I changed the colour.",
      "- Updated the colour\n- Kept the rest",
      "Explanation:\n1. Swapped the colour",
      "--- END OF FILE ---",
    ].flatMap((remark) =>
      forEach(`${JSON.stringify(remark)} below the content`, (next) => block(`${next}\n\n${remark}`)).slice(
        0,
        -1,
      )
    ),
    ...forEach("a heading above the content", (next) => block(`**New version**\n${next}`)).slice(0, -1),
    ...forEach("the content in tags", (next) => block(`<file path="x">\n${next}\n</file>`)).slice(7, -1),
    [
      "a remark below a list",
      "a.txt",
      "flask==2\nrich==2\n",
      "flask==3\nrich==2\nThis upgrades flask.",
      /remark/,
    ],
    [
      "an introduction to a longer text",
      "a.md",
      "# Gate\n\nIt is teal.\n",
      "Here is the new file:\n\n# Gate\n\nIt is teal.\n\nIt opens at nine.",
      /remark/,
      "Add the hours.",
    ],
    [
      "a closed block that stops in a word",
      "a.md",
      "# Gate\n\nIt is teal.\n",
      "# Door\n\nIt is te",
      /of a word/,
    ],
    [
      "a draft in reasoning that opens late",
      "a.ini",
      "a = 1\n",
      `Let me see.\n<think>\n${block("a = 2")}\nor else`,
      /only reasoning/,
    ],
    ...forEach(
      "a form of edit that lex does not know",
      (next, text) => block(`<edit>\n<find>\n${text}\n</find>\n<put>\n${next}\n</put>\n</edit>`),
    ),
    [
      "a Svelte component without its markup",
      "a.svelte",
      SVELTE,
      "<script>\n  let n = 1;\n</script>",
      /drops its template/,
    ],
    ["a notebook as plain code", "a.ipynb", NOTEBOOK, block("x = 2", "python path=a.ipynb"), /^no_code/],
    [
      "a notebook with a comma too many",
      "a.ipynb",
      NOTEBOOK,
      replacing('"x = 1"', '"x = 2",'),
      /not valid JSON/,
    ],
    ["YAML that no longer parses", "a.yml", YAML, YAML.replace("size: 1", "size: [1"), /syntax error/],
    ["YAML with a key twice", "a.yml", YAML, replacing("  host: b", "  host: b\n  host: c"), /syntax error/],
    ["TOML that no longer parses", "a.toml", TOML, TOML.replace('"b"', "b c"), /syntax error/],
    ["a page that loses a closing tag", "a.html", FILES[6]![1], replacing("</h1>", ""), /<h1> tag/],
  ],
});
