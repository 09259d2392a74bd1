// How much of each prompt in a 60-turn chat a server has read already: deno run -A bench/long_chat.ts [NUM_CTX]
import { write } from "../src/cli/output.ts";
import { estimateTokens } from "../src/core/text.ts";
import { call } from "../test/support/agent.ts";
import { TestChat } from "../test/support/chat.ts";
import { Project } from "../test/support/project.ts";
import { type ChatBody, type ScriptedReply, ScriptedServer } from "../test/support/scripted_server.ts";

const [NUM_CTX = 16384] = Deno.args.map(Number);
const [TURNS, MODULES, FUNCTIONS] = [60, 20, 12];
const TARGET = 0.9;
const RULE = "Money is in whole cents here, so never use floats.";
const WORDS = "the order total is rounded before tax and each caller checks its result against a limit".split(
  " ",
);

let seed = 1;
const nextWord = (): string => WORDS[(seed = seed * 48271 % 2147483647) % WORDS.length]!;
const prose = (words: number): string => `${Array.from({ length: words }, nextWord).join(" ")}.`;
const moduleText = (): string =>
  Array.from(
    { length: FUNCTIONS },
    (_, at) => `def step_${at}(order):\n    """${prose(10)}"""\n    return order.total + ${at}00\n`,
  ).join("\n\n");

/** What the user enters in a turn, and the model's replies. Five kinds of turn take turns. */
function turnAt(turn: number): { lines: string[]; replies: ScriptedReply[] } {
  const path = `shop/module_${turn % MODULES}.py`;
  const read = call("read_file", { path });
  const edit = call("edit_file", {
    path,
    old: `def step_${turn % 7}(order)`,
    new: `def step_${turn % 7}(order, v${turn}=0)`,
  });
  const create = call("write_file", { path: `shop/new_${turn}.py`, content: `LIMIT = ${turn}\n` });
  return [
    { lines: [turn === 0 ? RULE : `Explain ${prose(12)}`], replies: [prose(150)] },
    { lines: ["/mode ask", `What does ${path} do?`], replies: [read, prose(120)] },
    { lines: ["/mode build", `Add an argument to a step in ${path}.`], replies: [read, edit, prose(30)] },
    {
      lines: [`/memory add Region${turn} has its own limit`, `Put the limit of region${turn} in a new file.`],
      replies: [create, prose(30)],
    },
    { lines: ["Where is step_3 defined?"], replies: [call("search", { query: "def step_3" }), prose(60)] },
  ][turn % 5]!;
}

/** A request in the order in which chat templates lay it out. */
const laidOut = ({ model, messages: [system, ...rest], tools }: ChatBody): string =>
  [
    model,
    system!.content,
    JSON.stringify(tools),
    ...rest.map(({ role, content, tool_calls }) => `${role}\n${content}${JSON.stringify(tool_calls) ?? ""}`),
  ]
    .join("\n");

/** The tokens of the requests at these places, and how many of them begin the request before too. */
function repeats(prompts: readonly string[], places: readonly number[]): { all: number; repeated: number } {
  const sum = { all: 0, repeated: 0 };
  for (const at of places) {
    const [before = "", prompt = ""] = [prompts[at - 1], prompts[at]];
    let same = 0;
    while (same < prompt.length && prompt[same] === before[same]) same++;
    sum.all += estimateTokens(prompt);
    sum.repeated += estimateTokens(prompt.slice(0, same));
  }
  return sum;
}

await using server = new ScriptedServer();
const files = Array.from({ length: MODULES }, (_, at) => [`shop/module_${at}.py`, moduleText()]);
await using project = await Project.create(Object.fromEntries(files), server);
await project.configure(`num_ctx: ${NUM_CTX}\n`);
await using chat = await TestChat.open(project, { yolo: true });
const turnStarts: number[] = [];
let summaries = 0;
for (let turn = 0; turn < TURNS; turn++) {
  const { lines, replies } = turnAt(turn);
  server.otherwise = ({ messages }) => {
    if (!messages.at(-1)!.content.startsWith("Summarize this chat")) {
      turnStarts[turn] ??= server.chats.length - 1;
      return replies.shift()!;
    }
    summaries++;
    return prose(250);
  };
  for (const line of lines) {
    await chat.enter(line);
    if (chat.controller.failure) throw chat.controller.failure;
  }
}

const prompts = server.chats.map(laidOut);
const measures = {
  [`all ${prompts.length} requests`]: repeats(prompts, [...prompts.keys()]),
  [`the first request of each of ${TURNS} turns`]: repeats(prompts, turnStarts),
};
const lines = Object.entries(measures).map(([name, { all, repeated }]) =>
  `${name}: ${(100 * repeated / all).toFixed(1)}% of ${all} tokens repeat, and ${
    all - repeated
  } are read afresh`
);
const kept = prompts.at(-1)!.includes(RULE);
lines.push(`${summaries} compactions; the first message is ${kept ? "in" : "missing from"} the last prompt`);
write(Deno.stdout, `${lines.join("\n")}\n`);
Deno.exitCode = kept && Object.values(measures).every(({ all, repeated }) => repeated / all >= TARGET)
  ? 0
  : 1;
