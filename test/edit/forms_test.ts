import assert from "node:assert/strict";
import { applyReply } from "../../src/edit/apply_reply.ts";
import { replyText } from "../../src/edit/reply/reasoning.ts";
import { block, edited, type ReplyCase, sourceFile, syntax, testReplies } from "./support.ts";

const OLD = "function tax(net) {\n  return net;\n}\n\nfunction tip(net) {\n  return 0;\n}\n";
const CHANGE: [string, string] = ["return net;", "return net / 5;"];
const NEW = OLD.replace(...CHANGE);
const ANSWER = block("function tax(net) {\n  return net / 5;\n}", "js");
const DRAFT = `Perhaps:\n${
  block("function tax(net) {\n  return net / 2;\n}", "js path=a.js")
}\nNo, a fifth.\n`;
const HUNK = " function tax(net) {\n-  return net;\n+  return net / 5;\n }";
const PATCH = `*** Begin Patch\n*** Update File: a.js\n@@\n${HUNK}\n*** End Patch`;
const write = JSON.stringify({ path: "a.js", content: NEW });
const edit = JSON.stringify({ file_path: "a.js", old_string: CHANGE[0], new_string: CHANGE[1] });

const each = (replies: Record<string, string>, want: ReplyCase[4] = CHANGE): ReplyCase[] =>
  Object.entries(replies).map(([name, bare]) => [name, "a.js", OLD, { bare }, want]);

testReplies({
  "passes over a draft in": each({
    "Qwen's reasoning": `<think>\n${DRAFT}</think>\n${ANSWER}`,
    "Seed's reasoning": `<seed:think>${DRAFT}</seed:think>${ANSWER}`,
    "Seed's reasoning, with a budget":
      `<seed:think>${DRAFT}<seed:cot_budget_reflect>9 left</seed:cot_budget_reflect></seed:think>\n${ANSWER}`,
    "Gemma's reasoning": `<|channel>thought\n${DRAFT}<channel|>${ANSWER}`,
    "Gemma's reasoning, opened by the template": `thought\n${DRAFT}<channel|>Here:\n${ANSWER}`,
    "Seed's reasoning, opened by the template": `${DRAFT}So be it.</seed:think>Here:\n${ANSWER}`,
    "gpt-oss's reasoning":
      `<|channel|>analysis<|message|>${DRAFT}<|end|><|start|>assistant<|channel|>final<|message|>${ANSWER}<|return|>`,
    "gpt-oss's reasoning, without its tokens": `analysisWe need a tax. ${DRAFT}assistantfinal${ANSWER}`,
    "gpt-oss's reasoning, before a call":
      `<|channel|>analysis<|message|>${DRAFT}<|end|><|start|>assistant<|channel|>commentary to=functions.write_file <|constrain|>json<|message|>${write}<|call|>`,
  }),
  "says that there is only reasoning in": each({
    "Qwen's form": `<think>\n${DRAFT}`,
    "Seed's form": `<seed:think>${DRAFT}</seed:think>`,
    "Gemma's form": `<|channel>thought\n${DRAFT}`,
    "gpt-oss's form": `<|channel|>analysis<|message|>${DRAFT}<|end|>`,
    "the server's own field": replyText({ content: "", thinking: DRAFT, toolCalls: [] }),
  }, /only reasoning/),
  "reads": each({
    "a patch envelope after prose": `I will patch it.\n\n${PATCH}\n\nDone.`,
    "a patch envelope in a shell command": block(`apply_patch <<'EOF'\n${PATCH}\nEOF`, "bash"),
    "a patch envelope in a call": JSON.stringify({ name: "apply_patch", arguments: { input: PATCH } }),
    "a patch envelope that names the function": PATCH.replace("@@\n function", "@@ function"),
    "a call that the server parsed": replyText({
      content: "",
      thinking: "",
      toolCalls: [{ name: "edit", arguments: JSON.parse(edit) }],
    }),
    "Devstral's call": `[TOOL_CALLS]write_file[ARGS]${write}`,
    "Devstral's call after prose": `I will edit the file.[TOOL_CALLS]search_replace[ARGS]${edit}`,
    "Mistral's list of calls": `[TOOL_CALLS][{"name": "write_file", "arguments": ${write}}]`,
    "GLM's call":
      `<tool_call>write\n<arg_key>filePath</arg_key>\n<arg_value>a.js</arg_value>\n<arg_key>content</arg_key>\n<arg_value>${NEW}</arg_value>\n</tool_call>`,
    "Qwen's call that edits":
      `Sure.\n<tool_call>\n<function=edit>\n<parameter=filePath>\n/home/me/app/a.js\n</parameter>\n<parameter=oldString>\n  ${
        CHANGE[0]
      }\n</parameter>\n<parameter=newString>\n  ${CHANGE[1]}\n</parameter>\n</function>\n</tool_call>`,
    "arguments that are a string": JSON.stringify({ name: "write", arguments: write }),
    "a call as an element":
      `<write_to_file>\n<path>a.js</path>\n<content>\n${NEW}</content>\n</write_to_file>`,
    "a hint at both lines": block(
      `<<<<<<< SEARCH\n:start_line:2\n:end_line:2\n-------\n  ${CHANGE[0]}\n=======\n  ${
        CHANGE[1]
      }\n>>>>>>> REPLACE`,
    ),
    "a hint on the marker": block(
      `<<<<<<< SEARCH (line 2)\n  ${CHANGE[0]}\n=======\n  ${CHANGE[1]}\n>>>>>>> REPLACE`,
    ),
    "a diff in the file's own fence": block(HUNK, "js path=a.js"),
  }),
  "drops": each({
    "a tag below the fence": block(`javascript\n${NEW}`),
    "a tag that is there twice": block(`js\n${NEW}`, "js"),
    "a tag and a name below the fence": block(`js path=a.js\n${NEW}`),
    "a byte order mark": block(`\ufeff${NEW}`),
    "an end token inside the fence": block(`${NEW}<|im_end|>`),
    "an end token glued to the code": `\`\`\`js\n${NEW.trimEnd()}<|endoftext|>`,
    "an end token after the fence": `${ANSWER}<end_of_turn>`,
    "a turn that follows the end token": `${ANSWER}<|im_end|>\n<|im_start|>user\nNow halve it.\n${DRAFT}`,
    ...Object.fromEntries(["|", ":", "→", "\t", " | "].map((mark) => [
      `line numbers that end in ${JSON.stringify(mark)}`,
      block(NEW.trimEnd().split("\n").map((line, index) => `${index + 1}${mark}${line}`).join("\n")),
    ])),
  }),
  "refuses": each({
    "a patch that is not closed": PATCH.replace("*** End Patch", ""),
    "a patch that deletes the file": "*** Begin Patch\n*** Delete File: a.js\n*** End Patch",
    "a call that only reads": '[TOOL_CALLS]read_file[ARGS]{"path": "a.js"}',
    "a call that is cut short": `[TOOL_CALLS]write_file[ARGS]${write.slice(0, -20)}`,
    "a call that appends": JSON.stringify({
      name: "append_file",
      arguments: { path: "a.js", content: "tax(1);" },
    }),
  }, /^no_code/),
  "writes": [
    ["a line of a call's content that would close reasoning", "t.txt", null, {
      bare:
        "<function=write_file>\n<parameter=path>\nt.txt\n</parameter>\n<parameter=content>\na </think>\nb\n</parameter>\n</function>",
    }, "a </think>\nb\n"],
    ["the file that a patch adds", "b.css", null, {
      bare: "*** Begin Patch\n*** Add File: b.css\n+a {\n+  top: 0;\n+}\n*** End Patch",
    }, "a {\n  top: 0;\n}\n"],
    [
      "a control token that is the file's subject",
      "t.py",
      'END = "a"\n',
      'END = "<|im_end|>"',
      'END = "<|im_end|>"\n',
    ],
    [
      "a closing tag of reasoning that is the file's subject",
      "t.py",
      'END = "a"\n',
      'END = "</think>"',
      'END = "</think>"\n',
    ],
    [
      "JSON that looks like a call",
      "tools.json",
      "{}\n",
      block(`{"name": "x", "arguments": {}}`, "json path=tools.json"),
      `{"name": "x", "arguments": {}}\n`,
    ],
    ["numbers that are the file's content", "t.csv", "1|a\n2|b\n", "1|a\n2|b\n3|c", "1|a\n2|b\n3|c\n"],
  ],
});

for (
  const remark of [
    "// No changes needed",
    "/* unchanged */",
    "(no changes)",
    "No changes are required in this file.",
  ]
) {
  Deno.test(`applyReply() leaves a second file alone for ${JSON.stringify(remark)}`, async () => {
    const reply = `${block(NEW, "js path=a.js")}\n${block(remark, "css path=b.css")}`;
    const files = [sourceFile("a.js", OLD), sourceFile("b.css", "a {\n  top: 0;\n}\n")];
    assert.partialDeepStrictEqual(await applyReply(syntax, { reply, goal: "", files }), {
      files: [{ path: "a.js", text: NEW }],
    });
  });
}

Deno.test("a line hint chooses between two places that read the same", async () => {
  const reply = block("<<<<<<< SEARCH\n:start_line:3\n-------\nx\n=======\nz\n>>>>>>> REPLACE");
  assert.equal(await edited("a.txt", "x\ny\nx\n", reply), "x\ny\nz\n");
});
