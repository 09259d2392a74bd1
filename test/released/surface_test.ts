// A program that was written against the released lex keeps working.
import assert from "node:assert/strict";
import { COMMANDS } from "../../src/cli/command_table.ts";
import { describeCommand } from "../../src/cli/describe_command.ts";
import { runCli } from "../../src/cli/run_cli.ts";
import { EXIT_CODES } from "../../src/core/status.ts";
import { connect } from "../support/mcp_host.ts";
import { Project } from "../support/project.ts";
import { ScriptedServer } from "../support/scripted_server.ts";
import { cliOf } from "./cli.ts";
import { readFixture } from "./fixture.ts";
import { breaks, commandLines, type Schema, schemaLines } from "./surface.ts";
import { tour } from "./tour.ts";

const released = await readFixture("surface");

const cases: [name: string, before: string[], after: string[], want: string[]][] = [
  ["allows an addition", ["a.x: string"], ["a.x: string", "a.y: number"], []],
  ["finds a changed type", ["a.x: string"], ["a.x: number"], ["gone: a.x: string"]],
  ["lets a null be filled, but not dropped", ["a.x: null", "a.y: null"], ["a.x.z: number", "a.yy: null"], [
    "gone: a.y: null",
  ]],
  ["finds a new demand", ["a: object"], ["a: object", "a needs x"], ["new: a needs x"]],
  ["allows a demand to go, and a new tool to have one", ["a needs x"], ["b needs x"], []],
];
for (const [name, before, after, want] of cases) {
  Deno.test(`breaks() ${name}`, () => assert.deepEqual(breaks(before, after), want));
}

Deno.test("every released command, argument, flag and choice is still taken", async () => {
  const today: string[] = [];
  for (const entry of COMMANDS) {
    const command = await describeCommand(entry);
    for (const name of [entry.name, entry.alias].filter(Boolean)) {
      today.push(...commandLines(command, `lex ${name}`));
    }
  }
  assert.deepEqual(breaks(released.commands, today), []);
});

Deno.test("every released status keeps its exit code", () => {
  assert.partialDeepStrictEqual(EXIT_CODES, released.exitCodes);
});

Deno.test("every released MCP tool takes the arguments that it took", async () => {
  await using project = await Project.create();
  await using host = await connect(project);
  const { tools } = await host.client.listTools();
  const today = tools.flatMap(({ name, inputSchema }) => schemaLines(inputSchema as Schema, name));
  assert.deepEqual(breaks(released.mcp, today), []);
});

const needsSh = { ignore: Deno.build.os === "windows" };

Deno.test("every released --json key and packet key is still there", needsSh, async () => {
  await using server = new ScriptedServer();
  await using project = await Project.create({}, server);
  // Trying every toolchain adds rows of the same shape, and much time.
  const quick: typeof runCli = (args, env) =>
    runCli(args[0] === "doctor" ? [...args, "--no-toolchains"] : args, env);
  const today = await tour(cliOf(quick, project), project, server);
  const broken = Object.entries<string[]>(released.json).flatMap(([call, lines]) =>
    breaks(lines, today[call] ?? []).map((line) => `lex ${call}: ${line}`)
  );
  assert.deepEqual(broken, []);
});
