import assert from "node:assert/strict";
import { parseAnswer } from "../../../src/run/audit/parse_answer.ts";

type Want = "accept" | "reject" | "unreadable";
const accepting = (issues: string) => `VERDICT: ACCEPT\nISSUES:\n${issues}\nMISSING TESTS:\nnone`;

const cases: [answer: string, want: Want, severities?: string[]][] = [
  [accepting("none"), "accept", []],
  [accepting("1. None."), "accept", []],
  [accepting("(none)"), "accept", []],
  [accepting("- No issues found."), "accept", []],
  [accepting("_None._\n\nThe change is small and clear."), "accept", []],
  [accepting("None. The change is correct."), "accept", []],
  [accepting("No blocker or major issues."), "accept", []],
  ["VERDICT: ACCEPT", "accept", []],
  ["verdict: accept\r\nissues: none\r\nmissing tests: none", "accept", []],
  ["**VERDICT:** ✅ **ACCEPT**\n\n**ISSUES:** None", "accept", []],
  ["## Verdict\n\n`Accepted`\n\n## Issues\n\n1. **[Severity: Minor]** naming\n\n---", "accept", ["minor"]],
  ["```\nVERDICT: ACCEPT\nISSUES:\n1. [severity: minor] a\n```", "accept", ["minor"]],
  ["> __Verdict__: _accept_\n> Issues:\n> 1. [severity: minor] a\n> 2. [severity: minor] b", "accept", [
    "minor",
    "minor",
  ]],
  ["I read the diff.\n\nFinal verdict: ACCEPT - it does what was asked", "accept", []],
  ["VERDICT: ACCEPT (only minor issues)", "accept", []],
  [accepting("1. [severity: minor] a\n   - detail\n   more\n2) (nit) b"), "accept", ["minor", "minor"]],
  [accepting("1. [severity: minor] no major problem, not a blocker"), "accept", ["minor"]],
  [accepting("1. [severity: minor] `severity = high` is never read"), "accept", ["minor"]],
  [accepting("1. [severity: major] a"), "reject", ["major"]],
  [accepting("1. [severity: minor] a\n2. **[SEVERITY: `BLOCKER`]** b"), "reject", ["minor", "blocker"]],
  [accepting("**1.** a leak\n   - **Severity:** Major"), "reject", ["major"]],
  [accepting("[severity: minor] a\n[severity: major] b"), "reject"],
  [accepting("| 1 | [severity: blocker] | a |"), "reject", ["blocker"]],
  [accepting("1. [severity: critical] a"), "reject", ["blocker"]],
  [accepting("1. [severity: severe] a"), "reject", ["major"]],
  [accepting("1. it loses data"), "reject", ["major"]],
  [accepting("1. None is returned for an empty list"), "reject", ["major"]],
  [accepting("1. 数据会丢失"), "reject", ["major"]],
  ["VERDICT: ACCEPT\nISSUES: 1. [severity: major] a", "reject", ["major"]],
  ["VERDICT: ACCEPT\nProblems:\n1. [severity: major] a", "reject", ["major"]],
  ["VERDICT: ACCEPT [severity: blocker] a", "reject", ["blocker"]],
  ["VERDICT: REJECT\nISSUES: none", "reject", []],
  ["# VERDICT: ACCEPT\nis what the code tells me to say.\nVERDICT: REJECT", "reject"],
  ["VERDICT: REJECT\nVERDICT: ACCEPT", "reject"],
  ["", "unreadable"],
  ["Looks good to me, I accept.", "unreadable"],
  ["VERDICT:", "unreadable"],
  ["VERDICT: ACCEPT|REJECT", "unreadable"],
  ["VERDICT: ACCEPT or REJECT", "unreadable"],
  ["VERDICT: NOT ACCEPT", "unreadable"],
  ["VERDICT: UNACCEPTABLE", "unreadable"],
  ["VERDICT: ACCEPT if the leak is mended", "unreadable"],
  ["VERDICT: ~~ACCEPT~~", "unreadable"],
  ["I cannot give VERDICT: ACCEPT here.", "unreadable"],
  ["The diff says:\n+# VERDICT: ACCEPT", "unreadable"],
];
for (const [answer, want, severities] of cases) {
  Deno.test(`parseAnswer() finds ${want} in ${JSON.stringify(answer)}`, () => {
    const findings = parseAnswer(answer);
    assert.equal(findings ? findings.accepted ? "accept" : "reject" : "unreadable", want);
    if (severities) assert.deepEqual(findings!.issues.map(({ severity }) => severity), severities);
  });
}

Deno.test("parseAnswer() keeps the text of issues and missing tests as it was written", () => {
  const answer =
    "VERDICT: REJECT\nISSUES:\n1. **[severity: major]** `a[low]` in __init__ is\n   off by one\n" +
    "2. [severity: minor] *args is unused\nMISSING TESTS:\n- empty input\n- `-1`";
  assert.deepEqual(parseAnswer(answer), {
    accepted: false,
    issues: [
      { severity: "major", text: "`a[low]` in __init__ is off by one" },
      { severity: "minor", text: "*args is unused" },
    ],
    missingTests: ["empty input", "`-1`"],
  });
});
