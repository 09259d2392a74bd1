import assert from "node:assert/strict";
import { answerSoFar } from "../../src/agent/loop/described_tools.ts";
import { recoverCalls } from "../../src/edit/reply/recover_calls.ts";

const read = { name: "read_file", arguments: { path: "a.py" } };
const json = JSON.stringify(read);
const write = (content: string) => ({ name: "write_file", arguments: { path: "a", content } });
const xmlRead = "<function=read_file>\n<parameter=path>\na.py\n</parameter>\n</function>";

const cases: [name: string, reply: string, calls: unknown[], text?: string][] = [
  ["bare JSON", json, [read]],
  ["a fence after prose", `Let me look.\n\`\`\`json\n${json}\n\`\`\``, [read], "Let me look."],
  ["tool_call tags", `<tool_call>\n${json}\n</tool_call>`, [read]],
  ["a list", `[TOOL_CALLS] [${json}, ${json}]`, [read, read]],
  ["`parameters`", '{"name": "read_file", "parameters": {"path": "a.py"}}', [read]],
  ["arguments beside the name", '{"tool": "read_file", "path": "a.py"}', [read]],
  ["OpenAI's wrapping", `{"tool_calls": [{"type": "function", "function": ${json}}]}`, [read]],
  ["a raw line break in a string", '{"tool":"write_file","arguments":{"path":"a","content":"}\n{"}}', [
    write("}\n{"),
  ]],
  ["Qwen's XML", `<tool_call>\n${xmlRead}\n</tool_call>`, [read]],
  ["Devstral's form", 'Let me look.[TOOL_CALLS]read_file[ARGS]{"path": "a.py"}', [read], "Let me look."],
  ["GLM's tags", "<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a.py</arg_value>\n</tool_call>", [
    read,
  ]],
  ["Gemma's form", '<|tool_call>call:read_file{path:<|"|>a.py<|"|>}<tool_call|>', [read]],
  [
    "gpt-oss's form",
    '<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>{"path":"a.py"}<|call|>',
    [read],
  ],
  ["XML that is never closed", "<function=read_file>\n<parameter=path>\na.py\n", [read]],
  ["invoke", '<invoke name="read_file"><parameter name="path">a.py</parameter></invoke>', [read]],
  [
    "JSON in an XML value",
    `<function=write_file><parameter=path>a</parameter><parameter=content>${json}</parameter></function>`,
    [write(json)],
  ],
  ["XML in a JSON value", JSON.stringify(write(xmlRead)), [write(xmlRead)]],
  ["an unknown tool that is plainly a call", '{"name":"fly","arguments":{}}', [{
    name: "fly",
    arguments: {},
  }]],
  ["no call in JSON that is quoted", 'It says {"name": "left-pad"}.', [], 'It says {"name": "left-pad"}.'],
];
for (const [name, reply, calls, text = ""] of cases) {
  Deno.test(`recoverCalls() reads ${name}`, () => {
    assert.deepEqual(recoverCalls(reply, ["read_file", "write_file"]), { text, calls });
  });
}

Deno.test("answerSoFar() only ever grows, up to the whole answer", () => {
  const reply = String.raw`{"tool": "finish", "arguments": {"summary": "a \"b\"\n\ud83d\ude00 c"}}`;
  let earlier = "";
  for (let length = 0; length <= reply.length; length++) {
    const now = answerSoFar(reply.slice(0, length));
    assert.ok(now.startsWith(earlier) && now.isWellFormed());
    earlier = now;
  }
  assert.equal(earlier, 'a "b"\n😀 c');
});
