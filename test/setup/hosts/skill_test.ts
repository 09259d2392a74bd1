import assert from "node:assert/strict";
import { readAsset } from "../../../src/core/runtime.ts";
import { estimateTokens } from "../../../src/core/text.ts";
import { parseMapping } from "../../../src/core/yaml.ts";
import { HOST_IDS, HOSTS, SKILL_NAME } from "../../../src/setup/hosts/hosts.ts";
import { piecesFor } from "../../../src/setup/hosts/pieces.ts";

const skill = await readAsset(`skill/${SKILL_NAME}/SKILL.md`);
const frontMatter = (text: string) => parseMapping(text.split("---\n")[1]!, "front matter").values;
const piecesOf = (id: keyof typeof HOSTS) =>
  piecesFor(id, HOSTS[id].project, { command: "x", args: [], variables: [] });

Deno.test("the skill's main file costs the planner under 1,200 tokens", () => {
  assert.ok(estimateTokens(skill) < 1200, `${estimateTokens(skill)} tokens`);
});

Deno.test("the skill's front matter follows the specification, and holds the user's words", () => {
  const { name, description } = frontMatter(skill);
  assert.equal(name, SKILL_NAME);
  assert.match(description as string, /^(?=.*"use the local model").{1,1024}$/);
});

Deno.test("the skill is Markdown alone, links to each of its files, and names no model", async () => {
  const links = Array.from(skill.matchAll(/\]\((.+?)\)/g), ([, link]) => link);
  const files = (await piecesOf("claude")).filter((piece) => piece.kind === "file").filter(({ role }) =>
    role === "skill"
  );
  const names = files.map(({ path }) => path.replaceAll("\\", "/").split(`${SKILL_NAME}/`)[1]);
  assert.deepEqual(names.toSorted(), ["SKILL.md", ...links].toSorted());
  for (const { path, text } of files) {
    assert.match(path, /\.md$/);
    assert.doesNotMatch(text, /\w:\d+(\.\d+)?b\b|qwen|gemma|smollm/i);
  }
});

Deno.test("every auditor subagent has valid front matter that keeps it read-only", async () => {
  const withAuditor = [];
  for (const id of HOST_IDS) {
    const auditor = (await piecesOf(id)).find(({ role }) => role === "auditor");
    if (auditor?.kind !== "file") continue;
    withAuditor.push(id);
    const { name, tools, readonly, permission } = frontMatter(auditor.text);
    assert.equal(name, "lex-auditor");
    if (tools) assert.doesNotMatch(String(tools), /write|edit|bash|shell/i);
    else assert.ok(readonly === true || (permission as Record<string, string>)["*"] === "deny", id);
  }
  // Codex lets a subagent write, whatever its file says.
  assert.deepEqual(withAuditor, ["claude", "cursor", "gemini", "opencode", "copilot"]);
});
