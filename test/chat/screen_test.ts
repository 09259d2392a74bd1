import assert from "node:assert/strict";
import { type TUI, visibleWidth } from "@earendil-works/pi-tui";
import { drawDiff } from "../../src/chat/screen/diff_lines.ts";
import { Dock } from "../../src/chat/screen/dock.ts";
import { Theme } from "../../src/chat/screen/theme.ts";
import type { Controller } from "../../src/chat/controller.ts";
import { ActivityLine } from "../../src/chat/screen/status.ts";
import { Transcript } from "../../src/chat/screen/transcript.ts";
import { printable, stripAnsi } from "../../src/core/text.ts";
import { unifiedPatch } from "../../src/text/patch.ts";
import { eventually } from "../support/needs.ts";

const theme = new Theme({});
const signal = new AbortController().signal;
const bytes = (text: string) => new TextEncoder().encode(text);
const patch = (path: string, before: string, after: string) =>
  new TextDecoder().decode(unifiedPatch([{ path, before: bytes(before), after: bytes(after) }]));
const dockOf = (rows: number) =>
  new Dock({ terminal: { rows }, setFocus() {}, requestRender() {} } as unknown as TUI, theme);
const request = { id: "1", tool: "edit_file", kind: "write" as const, summary: "a", arguments: {} };

const AWKWARD = `日本語👩‍👩‍👧e\u0301\t\x1b]0;x\x07\x1b[2J\x9b\r\u202e&#27;[2J${
  "wide字".repeat(30)
}\n| a | b |\n|-|-|\n| 字 | [l](x) |`;

function assertSafe(lines: readonly string[], width: number) {
  assert.ok(lines.length > 0);
  for (const line of lines) {
    assert.ok(visibleWidth(line) <= width, line);
    // deno-lint-ignore no-control-regex
    const text = line.replace(/\x1b\[[\d;]*m|\x1b_pi:[^\x07]*\x07/g, "");
    assert.equal(text, printable(text).replace(/[\n\t]/g, "?"));
  }
}

Deno.test("every block fits its width and holds no control character, folded or not", () => {
  for (const open of [false, true]) {
    const view = { compact: !open, reasoning: open, reducedMotion: false };
    const transcript = new Transcript({ theme, view, cardsOpen: open }, () => []);
    const [text, diff] = [AWKWARD, patch("日本.txt", "old\n", AWKWARD)];
    transcript.show({ type: "user_said", text });
    transcript.show({ type: "reply_finished", text, reasoning: text });
    transcript.show({ type: "tool_started", id: "1", tool: text, summary: text, arguments: {} });
    transcript.show({ type: "tool_finished", id: "1", tool: text, ok: false, output: text, diff });
    transcript.show({ type: "problem", message: text, fix: text });
    transcript.show({ type: "listing", title: text, rows: [[text, text]] });
    transcript.show({ type: "diff", title: text, diff });
    transcript.show({ type: "corrected", problem: text });
    transcript.show({ type: "reasoning_delta", text });
    for (const width of [5, 30, 31, 100]) assertSafe(transcript.render(width), width);
  }
});

Deno.test("every dialog fits a 30×12 screen and holds no control character", async () => {
  const dock = dockOf(12);
  const choices = Array.from({ length: 30 }, (_, i) => ({ value: `${i}`, label: AWKWARD, detail: AWKWARD }));
  const questions = [
    () =>
      dock.ask.approve(
        { ...request, kind: "mcp", tool: AWKWARD, arguments: { [AWKWARD]: [AWKWARD] } },
        signal,
      ),
    () => dock.ask.confirm(AWKWARD, patch("a", "", AWKWARD), signal),
    () => dock.ask.choose(AWKWARD, choices, "20", signal),
    () => dock.ask.form(AWKWARD, [{ label: "Message", value: AWKWARD }], signal),
  ];
  for (const question of questions) {
    const answer = question();
    await eventually(() => dock.dialog);
    assertSafe(dock.render(30), 30);
    assert.ok(dock.render(30).length <= 11);
    dock.dismiss();
    assert.ok(!await answer);
  }
});

Deno.test("a diff shows lines that look like its headers, with their numbers", () => {
  const lines = drawDiff(patch("a b.sql", "keep\n-- gone\n", "keep\n++ new\nindex 1\n"), 80, theme);
  assert.deepEqual(lines.map((line) => stripAnsi(line).trim()), [
    "a b.sql",
    "1   keep",
    "2 - -- gone",
    "2 + ++ new",
    "3 + index 1",
  ]);
});

Deno.test("a question waits while the user types, and opens on the change", async () => {
  const dock = dockOf(12);
  const context = "a long line of context that wraps on a narrow screen\n".repeat(3);
  dock.noteDraft("half a senten");
  const answer = dock.ask.approve(
    { ...request, diff: patch("a", `${context}old\n`, `${context}new\n`) },
    signal,
  );
  for (let tick = 0; tick < 10; tick++) await Promise.resolve();
  assert.equal(Boolean(dock.dialog), false);
  dock.noteDraft("");
  const dialog = await eventually(() => dock.dialog);
  assert.match(stripAnsi(dock.render(30).join("\n")), /- old\n \+ new/);
  for (const key of "\ralways\r") dialog.handleInput!(key);
  assert.equal(await answer, "always");
});

Deno.test("only a whole word and Enter approve, and any other line is the reason for a no", async () => {
  const command = { ...request, kind: "command" as const, arguments: { command: "ls" } };
  const cases = [
    [request, "wait, no", { reason: "wait, no" }],
    [request, "a", { reason: "a" }],
    [request, "yes, but rename it", { reason: "yes, but rename it" }],
    [request, "command", { reason: "command" }],
    [request, "Y", "yes"],
    [request, "n", "no"],
    [request, "chat", "chat"],
    [command, "command", "command"],
  ] as const;
  for (const [asked, typed, want] of cases) {
    const dock = dockOf(12);
    const answer = dock.ask.approve(asked, signal);
    const dialog = await eventually(() => dock.dialog);
    for (const key of typed) dialog.handleInput!(key);
    assert.equal(dock.dialog, dialog, typed);
    dialog.handleInput!("\r");
    assert.deepEqual(await answer, want);
  }
});

Deno.test("the end of a sentence that a question cut into is no answer by itself", async () => {
  const dock = dockOf(12);
  let sent = false;
  dock.onDraftSent = () => sent = true;
  dock.noteDraft("do not do that ");
  const answer = dock.ask.approve(request, signal);
  const dialog = await eventually(() => dock.dialog);
  for (const key of "always\r") dialog.handleInput!(key);
  assert.deepEqual([await answer, sent], [{ reason: "do not do that always" }, true]);
});

function drawn(...events: Parameters<Transcript["show"]>[0][]): string {
  const view = { compact: false, reasoning: false, reducedMotion: false };
  const transcript = new Transcript({ theme, view, cardsOpen: false }, () => []);
  for (const event of events) transcript.show(event);
  return transcript.render(100).join("\n").trim();
}
const spoken = (text: string) => drawn({ type: "reply_finished", text, reasoning: "" });

Deno.test("Markdown takes no character from a path, a name or a pattern", () => {
  for (
    const text of [
      "Edit __init__.py and _private_ and src/**/*.py",
      "Use **/*.ts, *.py and *.js, or *_test.go and test_*",
      "f(*args, **kwargs) is 2*3*4 or 2 ** 8 ** 2",
      String.raw`C:\dir\_a\*.txt matches \d+\.\*`,
      "List<T> &amp; <!-- a comment --> stay",
    ]
  ) {
    assert.equal(stripAnsi(spoken(text)), `● ${text}`);
    assert.equal(stripAnsi(spoken(`\`${text}\``)), `● ${text}`);
    assert.ok(stripAnsi(spoken(`\`\`\`python\n${text}\n\`\`\``)).includes(text));
  }
  assert.equal(stripAnsi(spoken("* See **__init__.py**, *now*.")), "● - See __init__.py, now.");
  assert.ok(spoken("**Bold**").includes(theme.bold("Bold")));
});

Deno.test("code and diffs are highlighted by their language", () => {
  const keyword = theme.syntax.get("keyword")!("return");
  assert.ok(spoken("```py\nreturn 1\n```").includes(keyword));
  assert.ok(!spoken("```unknown\nreturn 1\n```").includes(keyword));
  const [, removed, added] = drawDiff(patch("a.py", "return 1\n", 'return "<a>" & b\n'), 80, theme);
  assert.deepEqual([removed!.includes(keyword), added!.includes(keyword)], [false, true]);
  assert.equal(stripAnsi(added!), '1 + return "<a>" & b');
});

Deno.test("a command's card shows its latest lines, while it runs and once it is folded", () => {
  const call = { id: "1", tool: "run_shell" };
  const started = { type: "tool_started", ...call, summary: "pytest", arguments: {} } as const;
  const output = `Exit code 1\n${"noise\n".repeat(50)}10%\r100%\n2 failed, 7 passed`;
  assert.match(
    stripAnsi(drawn(started, { type: "tool_output", id: "1", tail: output })),
    /│ 100%\n.*2 failed/,
  );
  for (const diff of [undefined, patch("a", "1\n", "2\n")]) {
    const folded = stripAnsi(drawn(started, { type: "tool_finished", ...call, ok: true, output, diff }));
    assert.match(folded, /Exit code 1\n.*48 more lines[^]*2 failed, 7 passed$/);
  }
});

Deno.test("the activity line keeps a task's progress while its steps change", () => {
  const view = { compact: false, reasoning: false, reducedMotion: true };
  const controller = { busySince: 0, queued: [] } as unknown as Controller;
  const line = new ActivityLine({ theme, view, cardsOpen: false }, controller);
  const after = (event: Parameters<ActivityLine["show"]>[0]): string => {
    line.show(event);
    return stripAnsi(line.render(100).join("\n"));
  };
  assert.match(after({ type: "sites", done: 1, found: 4 }), /1 of 4/);
  assert.match(after({ type: "covering", subject: "area", kept: 2, alive: 1 }), /area: 2 kept/);
  assert.match(after({ type: "testing", stage: "change", command: "pytest" }), /pytest[^]*area: 2 kept/);
  assert.doesNotMatch(after({ type: "user_said", text: "Next" }), /area/);
});
