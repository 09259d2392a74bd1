import assert from "node:assert/strict";
import { listProfiles, loadProfile } from "../../../src/agent/guidance/profiles.ts";
import { findSkills } from "../../../src/agent/guidance/skills.ts";
import { AgentScene, call, finish } from "../../support/agent.ts";

Deno.test("the prompt holds the user's and the repository's instructions, the profile and its skills", async () => {
  await using scene = await AgentScene.create({
    "AGENTS.md": "Use tabs.",
    "AGENT.md": "Use spaces.",
    ".agents/skills/release/SKILL.md": "---\ndescription: Use when: releasing\n---\nBump the version.",
    ".agents/skills/lint.md": "Run the linter.",
  }, [call("read_skill", { name: "release" }), finish()]);
  scene.server.models.push({ name: "small:1b", size: 1e8 });
  await scene.home({
    ".agents/agents.md": "Be brief.",
    ".agents/skills/review/SKILL.md": "---\ndescription: Reviews\n---\nLook for races.",
    ".agents/agents/critic/agent.yaml": "model: small:1b\nprompt: You find faults.\nskills: review\n",
  });
  const { record } = await scene.run({ profile: "critic", skills: ["lint"] });
  const prompt = scene.server.prompt(0);
  assert.match(prompt, /Be brief[^]*Use tabs[^]*You find faults[^]*Look for races[^]*Run the linter/);
  assert.match(prompt, /- release: Use when: releasing/);
  assert.doesNotMatch(prompt, /Use spaces|Bump the version/);
  assert.equal(scene.results[0]!.output, "Bump the version.");
  assert.equal(record.model, "small:1b");
});

Deno.test("AGENT.md stands in for an AGENTS.md that leads out of the repository, and is cut to fit", async () => {
  await using scene = await AgentScene.create({ "AGENT.md": "Use spaces. ".repeat(5000) }, [finish()]);
  await scene.home({ "diary.txt": "Private." });
  await Deno.symlink(`${scene.project.home}/diary.txt`, scene.project.path("AGENTS.md"));
  const { record } = await scene.run({}, { num_ctx: 4096 });
  assert.equal(record.status, "answered");
  assert.match(scene.server.prompt(0), /Use spaces/);
  assert.doesNotMatch(scene.server.prompt(0), /Private/);
  assert.match(record.warnings.join(), /shortened to fit/);
});

Deno.test("findSkills() lets the repository's skill win over the user's", async () => {
  await using scene = await AgentScene.create({
    ".agents/skills/a.md": "# Ours\nBody",
    "../lex/skills/b/SKILL.md": "B",
  });
  await scene.home({
    ".agents/skills/a/SKILL.md": "Theirs",
    ".agents/skills/c.md": "C",
    ".agents/skills/notes.txt": "x",
  });
  const skills = await findSkills(await scene.project.job());
  assert.deepEqual(skills.map(({ name, description }) => `${name} ${description}`), ["a Ours", "b B", "c C"]);
});

Deno.test("a broken or misspelled profile is named, with its line or its likely name", async () => {
  await using scene = await AgentScene.create({});
  await scene.home({ ".agents/agents/critic/agent.yaml": "prompt: Hello\nskills: {a: 1}\n" });
  const job = await scene.project.job();
  await assert.rejects(loadProfile(job, "critic"), /agent.yaml:2: skills is not valid/);
  await assert.rejects(loadProfile(job, "../critc"), { fix: "Did you mean critic?" });
  assert.match((await listProfiles(job))[0]!.description, /not valid/);
});

Deno.test("CLAUDE.md stands in for AGENTS.md, and the user's instructions.md is read too", async () => {
  await using scene = await AgentScene.create({ "CLAUDE.md": "Use spaces." }, [finish(), finish()]);
  await scene.home({ ".agents/agents.md": "Be brief.", ".agents/instructions.md": "Be kind." });
  await scene.run();
  assert.match(scene.server.prompt(), /Be brief[^]*Be kind[^]*Use spaces/);
  await scene.project.write({ "AGENTS.md": "Use tabs." });
  await scene.run();
  assert.doesNotMatch(scene.server.prompt(1), /Use spaces/);
});
