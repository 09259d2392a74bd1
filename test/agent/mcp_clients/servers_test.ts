import assert from "node:assert/strict";
import { openConversation } from "../../../src/agent/conversation.ts";
import { AgentScene, call, finish } from "../../support/agent.ts";
import { freeAddress } from "../../support/free_port.ts";
import { eventually } from "../../support/needs.ts";
import { needsReference, reference, serveReference } from "./reference_server.ts";

const approve = () => Promise.resolve(true);
const share = (scene: AgentScene, mcpServers: object) =>
  scene.home({ ".agents/mcp.json": JSON.stringify({ mcpServers }) });

Deno.test(
  "the reference server works over stdio, Streamable HTTP and SSE at once",
  needsReference,
  async () => {
    await using scene = await AgentScene.create({}, [
      call("local__echo", { message: "one" }),
      call("web__get-sum", { a: "2", b: 3 }),
      call("old__echo", { message: "three" }),
      call("local__get-tiny-image"),
      call("local__get-resource-reference", { resourceType: "Blob" }),
      call("local__get-env"),
      finish(),
    ]);
    const [web, old] = [freeAddress(), freeAddress()];
    await using _web = await serveReference("streamableHttp", web, scene.project.home);
    await using _old = await serveReference("sse", old, scene.project.home);
    Object.assign(scene.project.env, { KEPT_TOKEN: "kept-back", LENT_TOKEN: "handed-over" });
    await share(scene, {
      web: { url: `${web}/mcp` },
      old: { url: `${old}/sse` },
      dead: { command: "no-such-program" },
    });
    await scene.project.configure(
      JSON.stringify({ mcp_servers: { local: { ...reference, env: { GIVEN: "${LENT_TOKEN}" } } } }),
    );
    await using conversation = await openConversation(await scene.project.job({ num_ctx: 32768 }), {
      approve,
    });
    const states = () => conversation.mcp.states.map(({ state }) => state).join();
    await eventually(() => states() === "connected,connected,failed,connected", "the servers");
    assert.equal((await conversation.send("Try them")).ending, "finished");
    const [echo, sum, sse, image, blob, env] = scene.results.map(({ output }) => output);
    assert.deepEqual([echo, sse], ["Echo: one", "Echo: three"]);
    assert.match(sum!, /is 5/);
    assert.match(image!, /\[image\/png, \d+ KB, not shown\]/);
    assert.match(blob!, /KB, not shown\]/);
    assert.ok(image!.length < 300);
    assert.match(env!, /"GIVEN": "handed-over"/);
    assert.doesNotMatch(env!, /kept-back|LENT_TOKEN|DENO_DIR/);
  },
);

Deno.test(
  "an MCP call needs approval, and ask mode may use only the tools that read",
  needsReference,
  async () => {
    await using scene = await AgentScene.create({}, [
      call("local__echo", { message: "x" }),
      call("local__toggle-simulated-logging"),
      finish(),
    ]);
    await share(scene, { local: reference });
    await using conversation = await openConversation(await scene.project.job(), { state: { mode: "ask" } });
    await eventually(() => conversation.mcp.states[0]!.state === "connected");
    await conversation.send("Try it");
    assert.match(scene.results[0]!.output, /needs approval/);
    assert.match(scene.results[1]!.output, /only reads/);
  },
);

Deno.test(
  "a server that is down is reported, blocks nothing, and is picked up when it comes",
  needsReference,
  async () => {
    const echo = call("late__echo", { message: "here" });
    await using scene = await AgentScene.create({}, ["Without it.", echo, finish(), echo, finish()]);
    const address = freeAddress();
    await share(scene, { late: { url: `${address}/mcp` } });
    await using conversation = await openConversation(await scene.project.job(), { approve });
    const state = () => conversation.mcp.states[0]!.state;
    assert.equal((await conversation.send("First")).ending, "finished");
    assert.equal(conversation.state.messages.at(-1)!.content, "Without it.");
    await eventually(() => state() === "failed");
    {
      await using _server = await serveReference("streamableHttp", address, scene.project.home);
      await eventually(() => state() === "connected", "the retry");
      await conversation.send("Second");
    }
    await conversation.send("Third");
    assert.deepEqual(scene.results.map(({ ok }) => ok), [true, false]);
    assert.equal(state(), "failed");
  },
);

Deno.test("only the user's own, allowed servers on this machine are tried", async () => {
  const files = { ".lex.yaml": "mcp_servers: {planted: {command: no-such-program}}\n" };
  await using scene = await AgentScene.create(files);
  await scene.home({ ".agents/agents/narrow/agent.yaml": "mcp_servers: [far, planted]\n" });
  await share(scene, {
    far: { url: "http://example.invalid/mcp" },
    other: { command: "no-such-program" },
    off: { command: "no-such-program", disabled: true },
    broken: { args: [] },
  });
  await using conversation = await openConversation(await scene.project.job(), {
    state: { profile: "narrow" },
  });
  assert.deepEqual(conversation.mcp.states.map(({ name, state }) => [name, state]), [["far", "refused"]]);
  assert.match(conversation.mcp.states[0]!.problem!, /allow_remote/);
  assert.match(JSON.stringify(scene.project.events), /mcp_servers.{2} is ignored.*broken.{2} is passed over/);
  await conversation.setProfile(undefined);
  assert.deepEqual(conversation.mcp.states.map(({ name }) => name), ["far", "other"]);
});
