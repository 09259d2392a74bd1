import assert from "node:assert/strict";
import { readPart, type SharedPart, writePart } from "../../../src/setup/hosts/part.ts";

const JSON_PART: SharedPart = { kind: "json", section: "mcpServers" };
const TOML_PART: SharedPart = { kind: "toml", section: "mcp_servers" };
const BLOCK: SharedPart = { kind: "block" };
const SERVER = { command: 'C:\\my "tools"\\$& é.exe', args: ["mcp"], env: { LEX_HOME: "/x" }, timeout: 5 };

const roundTrips: [name: string, part: SharedPart, text: string][] = [
  [
    "JSON with a comment after its last server",
    JSON_PART,
    '{\n  "mcpServers": {\n    "a": {"x":1} // mine\n  }\n}\n',
  ],
  [
    "JSON with trailing comments",
    JSON_PART,
    '{\n\t"mcpServers": {\n\t\t"a": 1 /* , } */\n\t\t// "b": 2\n\t},\n\t"z": 1.50\n}',
  ],
  [
    "JSON with CRLF and a BOM",
    JSON_PART,
    '\ufeff{\r\n    "mcpServers": {\r\n        "a": {}\r\n    }\r\n}\r\n',
  ],
  [
    "TOML with other servers",
    TOML_PART,
    '# top\nmodel = "m" # why\n\n[mcp_servers.a]\ncommand="a"\n# last\n',
  ],
  ["TOML with CRLF", TOML_PART, "a = 1\r\n"],
  ["TOML with an inline table of servers", TOML_PART, 'mcp_servers = { a = { command = "a" } } # mine\n'],
  ["TOML with dotted keys", TOML_PART, 'mcp_servers.a.command = "a"\n'],
  ["TOML that spells the table inside a string", TOML_PART, 'note = """\n[mcp_servers.lex]\n"""\n'],
  ["an empty TOML file", TOML_PART, ""],
  ["Markdown", BLOCK, "# Rules\n\nMind the `<!-- lex:start -->` mark.\n"],
  ["Markdown with CRLF", BLOCK, "# Rules\r\n"],
];
for (const [name, part, text] of roundTrips) {
  Deno.test(`writePart() adds to ${name}, and removal gives the same bytes`, () => {
    const value = part === BLOCK ? "Two\n$& lines" : SERVER;
    const written = writePart(text, part, value);
    assert.deepEqual(readPart(written, part), value);
    assert.equal(writePart(written, part, value), written);
    if (text.includes("\r\n")) assert.doesNotMatch(written, /[^\r]\n/);
    assert.equal(writePart(written, part, undefined), text);
  });
}

const removals: [name: string, part: SharedPart, text: string, want: string][] = [
  [
    "the comments around a JSON entry",
    JSON_PART,
    '{"mcpServers": {\n  // above\n  "lex": {},\n  // below\n  "b": 1\n}}',
    '{"mcpServers": {\n  // above\n  // below\n  "b": 1\n}}',
  ],
  [
    "a brace on the entry's line out of the comment above",
    JSON_PART,
    '{"mcpServers": { // mine\n  "lex": {} }}',
    '{"mcpServers": { // mine\n   }}',
  ],
  [
    "the comment on the next TOML table",
    TOML_PART,
    'a = 1\n\n[mcp_servers.lex]\nargs = [\n  "mcp",\n]\n\n[mcp_servers.lex.env]\nA = "1"\n\n# mine\n[b]\n',
    "a = 1\n\n# mine\n[b]\n",
  ],
  ["the text after a block", BLOCK, "A\n\n<!-- lex:start -->\nx\n<!-- lex:end -->\n\nB\n", "A\n\nB\n"],
];
for (const [name, part, text, want] of removals) {
  Deno.test(`writePart() on removal keeps ${name}`, () =>
    assert.equal(writePart(text, part, undefined), want));
}

Deno.test("writePart() keeps strict JSON strict, in every layout", () => {
  for (const text of ["", " \n", "{}", '{"a":1}', '{"mcpServers":{}}', '{"mcpServers":{"lex":1,"b":2}}']) {
    assert.deepEqual(JSON.parse(writePart(text, JSON_PART, SERVER)).mcpServers.lex, SERVER);
  }
});

Deno.test("writePart() changes a TOML entry where it stands", () => {
  const text = '[mcp_servers.lex]\ncommand = "old" # mine\nargs = ["mcp"]\n\n[b]\nx = 1\n';
  const written = writePart(text, TOML_PART, SERVER);
  assert.match(written, /^\[mcp_servers\.lex\]\ncommand = .* # mine\n[^]*\[b\]\nx = 1\n/);
});

const unreadable: [part: SharedPart, text: string, problem: RegExp][] = [
  [JSON_PART, '{\n"a": 1\n"b": 2}', /not valid JSON at line 3/],
  [JSON_PART, "[]", /not a JSON object/],
  [JSON_PART, '{"mcpServers": []}', /"mcpServers" is not an object/],
  [TOML_PART, "a = 1\nb = = 2\n", /not valid TOML at line 2/],
  [TOML_PART, "mcp_servers = 3\n", /"mcp_servers" is not a table/],
  [BLOCK, "<!-- lex:start -->\nthe user's own words\n", /does not hold one/],
];
for (const [part, text, problem] of unreadable) {
  Deno.test(`writePart() refuses ${JSON.stringify(text)}`, () =>
    assert.throws(() => writePart(text, part, "x"), problem));
}
