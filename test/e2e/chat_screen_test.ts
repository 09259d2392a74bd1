import assert from "node:assert/strict";
import { call } from "../support/agent.ts";
import { eventually, needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { ScriptedServer } from "../support/scripted_server.ts";
import { Tmux } from "../support/tmux.ts";

const TMUX = await needs("tmux", "ps");
const numbered = (count: number) => Array.from({ length: count }, (_, i) => `line ${i + 1}\n`).join("");
const idle = (terminal: Tmux) => terminal.loses("Esc cancels");

/** The shell has the ordinary screen, a cursor, no mouse reports, and a terminal that echoes whole lines. */
async function assertClean(terminal: Tmux, code: number) {
  await terminal.sees(/shell>\s*$/);
  assert.equal(
    await terminal.tmux("display", "-p", "#{alternate_on}#{cursor_flag}#{mouse_any_flag}#{wrap_flag}"),
    "0101\n",
  );
  await terminal.enter(`code=$?; echo "ended $code $(stty -a | tr ' ' '\\n' | grep -cx 'icanon\\|echo')"`);
  assert.match(await terminal.sees(/^ended \d+ \d/m), new RegExp(`^ended ${code} 2`, "m"));
}

for (const [columns, rows] of [[100, 30], [30, 12]] as const) {
  Deno.test(`at ${columns}×${rows}: approval, cancel, resize, kill and resume`, TMUX, async () => {
    const write = call("write_file", { path: "a.txt", content: numbered(40) });
    await using server = new ScriptedServer([
      write,
      "Left alone.",
      write,
      "**Written**, 日本語もあります。",
      { content: "Thinking aloud", end: "stall" },
      call("read_file", { path: "a.txt" }),
      { content: "Half an answer", end: "stall" },
      "Welcome back.",
    ]);
    await using project = await Project.create({}, server);
    await using terminal = await Tmux.open(project, columns, rows);
    const pid = await terminal.lex("chat");
    await terminal.sees(/build · scripted:1b · 0%/);

    await terminal.enter("Write it");
    assert.match(await terminal.sees("y yes  n no  chat"), /Allow write_file[^]*\+ line 1\n/);
    await terminal.press("Enter", ...Array(20).fill("PageDown"));
    await terminal.sees("+ line 40");
    await terminal.enter("wait, no");
    await terminal.sees("Left alone.");
    assert.deepEqual(await project.snapshot(), {});
    assert.match(server.prompt(-1), /They said: wait, no$/);
    await terminal.enter("Do write it");
    await terminal.sees("y yes");
    await terminal.enter("y");
    assert.match(await terminal.sees("Changed a.txt +40 -0"), /● Written, 日本語もあります。/);
    assert.equal(await project.read("a.txt"), numbered(40));

    await terminal.enter("Ramble");
    await terminal.sees(/Thinking aloud[^]*Writing \d.*s · Esc cancels\n─+\n› .*\n─+\nbuild/);
    await terminal.press("Escape");
    await terminal.sees("Cancelled");
    await eventually(() => server.abandoned === 1);

    for (const [x, y] of [[130 - columns, 42 - rows], [columns, rows]]) {
      await terminal.tmux("resize-window", "-x", `${x}`, "-y", `${y}`);
      await terminal.until((screen) => {
        const lines = screen.split("\n");
        return lines[y! - 2] === "─".repeat(x!) && lines[y! - 1]!.startsWith("build") &&
          screen.includes("Cancelled");
      });
    }

    await terminal.enter("Read it back");
    await terminal.sees("Half an answer");
    Deno.kill(pid, "SIGKILL");
    await eventually(() => terminal.hasEnded(pid));
    await using second = await Tmux.open(project, columns, rows);
    await second.lex("chat", "--continue");
    assert.doesNotMatch(await second.sees("✓ read_file a.txt"), /Half an answer/);
    await second.enter("Go on");
    await second.sees("Welcome back.");
    assert.match(server.prompt(-1), /Write it[^]*Read it back[^]*line 40[^]*Go on/);
    await second.enter("/undo");
    await second.sees("Took back");
    assert.deepEqual(await project.snapshot(), {});

    await second.press("C-d");
    await second.sees("--resume");
    await assertClean(second, 0);
  });
}

Deno.test("the keys: folding, copying, modes, the plan form, settings and Ctrl+C", TMUX, async () => {
  await using server = new ScriptedServer([
    { thinking: "A private thought", ...call("read_file", { path: "a.txt" }) },
    "It has *eight* lines.",
    "The plan.",
  ]);
  await using project = await Project.create({ "a.txt": numbered(8) }, server);
  await using terminal = await Tmux.open(project, 100, 30);
  await terminal.lex("chat");
  await terminal.enter("Read it");
  assert.doesNotMatch(await terminal.sees("It has eight lines."), /private thought|line 8/);
  await idle(terminal);
  await terminal.press("C-t", "C-o", "C-y");
  await terminal.sees(/A private thought[^]*line 8/);
  await eventually(async () =>
    await terminal.tmux("show-buffer").catch(() => "") === "It has *eight* lines."
  );
  await terminal.press("C-o");
  const row = (await terminal.loses("line 8")).split("\n").findIndex((line) => line.includes("read_file")) +
    1;
  await terminal.type(`\x1b[<0;5;${row}M\x1b[<0;5;${row}m`);
  await terminal.sees("line 8");

  for (const mode of [/^ask ·/m, /Limits[^]*^plan ·/m, /›[^]*^build ·/m, /^ask ·/m, /Limits/]) {
    await terminal.press("BTab");
    await terminal.sees(mode);
  }
  for (const field of ["Go faster", "a.txt", ""]) await terminal.enter(field);
  await terminal.sees("The plan.");
  assert.match(server.prompt(-1), /Goal: Go faster\nScope: a.txt/);

  await idle(terminal);
  await terminal.press("C-p");
  await terminal.sees("Settings");
  await terminal.enter("compact");
  await terminal.sees(/Compact view +on/);
  await terminal.press("Escape");
  assert.match(await terminal.loses("Settings"), /Scope: a.txt\n● The plan/);

  await terminal.type("a draft");
  await terminal.sees("a draft");
  await terminal.press("C-c");
  await terminal.loses("a draft");
  await terminal.press("C-c", "C-c");
  await assertClean(terminal, 0);
});

Deno.test("the editor: completion, paste, history, $EDITOR and a first message", TMUX, async () => {
  await using server = new ScriptedServer(["One.", "Two.", "Three.", "Four.", "Five."]);
  await using project = await Project.create({
    "src/parser.py": "",
    "../edit.sh": 'printf "your line: "; read -r line; echo " $line" >> "$1"',
  }, server);
  project.env.EDITOR = "sh ../edit.sh";
  await using terminal = await Tmux.open(project, 100, 30);
  await terminal.lex("chat");
  const sent = () => server.chats.at(-1)!.messages.at(-1)!.content;

  await terminal.type("/sta");
  await terminal.sees("Show this chat's turns");
  await terminal.press("Enter");
  await terminal.sees("0 turns");

  await terminal.type("Explain pars");
  await terminal.press("Tab");
  await terminal.sees("Explain src/parser.py");
  await terminal.press("C-j");
  await terminal.tmux("set-buffer", `\t${numbered(20)}`);
  await terminal.tmux("paste-buffer", "-p");
  await terminal.sees("[paste #1");
  await terminal.press("Enter");
  await terminal.sees("One.");
  assert.equal(sent(), `Explain src/parser.py \n\t${numbered(20).trim()}`);

  await terminal.type("Started here,");
  await terminal.press("C-g");
  await terminal.sees("your line:");
  await terminal.enter("ended there");
  await terminal.sees("› Started here, ended there");
  await terminal.press("Enter");
  await terminal.sees("Two.");
  await terminal.enter("/exit");
  await assertClean(terminal, 0);

  await terminal.lex("chat", "--resume", "--", "Back", "again");
  await terminal.sees(/Saved chats.*\n → Explain/);
  await terminal.press("Enter");
  await terminal.sees("Three.");
  assert.match(server.prompt(-1), /Two.\nBack again$/);
  await idle(terminal);
  await terminal.press("Up", "Up", "Up", "Enter");
  await terminal.sees("Four.");
  assert.equal(sent(), "Started here, ended there");
  await idle(terminal);
  await terminal.press("C-r");
  await terminal.sees("Earlier messages");
  await terminal.enter("back ag");
  await terminal.loses("Earlier messages");
  await terminal.press("Enter");
  await terminal.sees("Five.");
  assert.equal(sent(), "Back again");
});

Deno.test(
  "control sequences stay text, colour follows NO_COLOR, and a signal gives the terminal back",
  TMUX,
  async () => {
    const hostile = "\x1b]0;owned\x07\x1b[2J\x1b[31m";
    await using server = new ScriptedServer([
      call("read_file", { path: "a.txt" }),
      { thinking: hostile, content: `Said ${hostile} \`code\``, end: "stall" },
    ]);
    await using project = await Project.create({ "a.txt": `Read ${hostile}\n` }, server);
    await project.configure("reduced_motion: true\n");
    await using terminal = await Tmux.open(project, 100, 30);
    const pid = await terminal.lex("chat");
    await terminal.press("C-t");
    await terminal.enter("Go");
    const screen = await terminal.sees(/code[^]*• Writing/);
    assert.equal(screen.split("\\x1b]0;owned\\x07\\x1b[2J\\x1b[31m").length, 4, screen);
    assert.doesNotMatch(await terminal.tmux("display", "-p", "#{pane_title}"), /owned/);
    const coloured = async (terminal: Tmux) =>
      (await terminal.screen("-e")).split("\x1b").slice(1).some((code) => /^\[(\d+;)*3[1-6]m/.test(code));
    assert.equal(await coloured(terminal), false);
    Deno.kill(pid, "SIGTERM");
    await assertClean(terminal, 130);

    project.env.NO_COLOR = undefined;
    await using second = await Tmux.open(project, 100, 30);
    await second.lex("chat");
    assert.equal(await coloured(second), true);
  },
);
