import assert from "node:assert/strict";
import { packetFromKeys } from "../../src/packet/keys.ts";
import { parsePacket } from "../../src/packet/parse.ts";
import { packetText } from "../../src/packet/template.ts";

const orderOf = (keys: string, goal = "Do it.") =>
  JSON.parse(JSON.stringify(parsePacket(`---\n${keys}\n---\n${goal}`, "p.md").order));

const read: [string, object][] = [
  ["fix: ruff check src --select 'E,F'", { kind: "fix", command: "ruff check src --select 'E,F'" }],
  ["find: \\bold\\(|a: b # c", { kind: "sweep", find: "\\bold\\(|a: b # c" }],
  ["find: [a-z]+_old\nreplace: []", { kind: "sweep", find: "[a-z]+_old", replace: "[]" }],
  ["find: [0-9]\nreplace: # gone", { kind: "sweep", find: "[0-9]", replace: "# gone" }],
  ["find: # TODO", { kind: "sweep", find: "# TODO" }],
  ["pattern: [$A, $B]\nreplace: |-\n  [$B, $A]", { kind: "sweep", pattern: "[$A, $B]", replace: "[$B, $A]" }],
  ["find: ' +$'\nreplace: ''", { kind: "sweep", find: " +$", replace: "" }],
  ["pattern: {...$A}\nreplace: *$A", { kind: "sweep", pattern: "{...$A}", replace: "*$A" }],
  ["each-symbol: Undocumented", { kind: "sweep", eachSymbol: "undocumented" }],
  ["cover: [diff, a.py#f]\ncases: 0 gives: none", {
    kind: "cover",
    diff: true,
    subjects: [{ path: "a.py", symbol: "f" }],
    cases: ["0 gives: none"],
  }],
];
for (const [keys, want] of read) {
  Deno.test(`a packet reads ${JSON.stringify(keys)}`, () => assert.deepEqual(orderOf(keys), want));
}

const refused: [string, RegExp, goal?: string][] = [
  ["files: a.py\nfix: make", /`files` and `fix` do not go together/],
  ["find: a\npattern: b", /`find` and `pattern` do not go together/],
  ["files: a.py\nreplace: b", /`replace` needs `find` or `pattern`/],
  ["each_symbol: all\nreplace: b", /`replace` needs/],
  ["each_symbol: some", /each_symbol cannot be "some"/],
  ["find: ''", /`find` is empty/],
  ["fix: make\nmax_seconds: 0", /max_seconds cannot be/],
  ["find: a", /there is no goal/, ""],
  ["each_symbol: all", /there is no goal/, ""],
];
for (const [keys, want, goal] of refused) {
  Deno.test(`a packet refuses ${JSON.stringify(keys)}`, () => assert.throws(() => orderOf(keys, goal), want));
}

Deno.test("the packet that flags spell reads back the same", () => {
  const keys = { find: '[a-z]+ "x": \'', replace: "", in: ["src/**", "!a.py"], max_seconds: "5" };
  assert.deepEqual(parsePacket(packetText(keys, ""), "p.md"), packetFromKeys(keys, "", "p.md"));
});

Deno.test("a key that is null, as in one of a tool call's packets, counts as left out", () => {
  const packet = packetFromKeys({ find: "old", pattern: null, replace: null }, "Do it.", "packet 1");
  assert.deepEqual(packet, packetFromKeys({ find: "old" }, "Do it.", "packet 1"));
});
