import { indentBefore, insertion } from "../../../text/spans.ts";
import type { Probing } from "../../probes.ts";

/** pytest names the running test in the environment, and unittest is made to. Tests may mock what the probe calls. */
const helper = (tag: number, log: string): string =>
  `def _lex_probing():
    import os, sys
    case = getattr(sys.modules.get("unittest"), "TestCase", None)
    if case and "_pytest" not in sys.modules and not hasattr(case, "_lex_run"):
        def run(self, *args, **keys):
            os.environ["PYTEST_CURRENT_TEST"] = self.id()
            return case._lex_run(self, *args, **keys)
        case._lex_run, case.run = case.run, run
    seen, current = set(), [None]
    def probe(number, get=os.environ.get, open=os.open, write=os.write, close=os.close, pid=os.getpid):
        test = get("PYTEST_CURRENT_TEST", "")
        if test == current[0] and number in seen:
            return
        line = "%d.${tag} %d\\n" % (pid(), number)
        if test != current[0]:
            current[0] = test
            seen.clear()
            line = "%d.${tag} @%s\\n%s" % (pid(), test.rsplit(" (", 1)[0], line)
        seen.add(number)
        log = open(${log}, os.O_WRONLY | os.O_APPEND)
        write(log, line.encode("utf-8", "replace"))
        close(log)
    return probe
_lex_probe${tag} = _lex_probing()
`;

export const pythonProbing: Probing = {
  functions: /^function_definition$/,
  blocks: /^block$/,
  statements: /_(?:statement|definition)$/,
  plant(root, probes, { text, tag, log }) {
    const first = root.namedChildren.find(({ type, firstChild }) =>
      type !== "comment" && type !== "future_import_statement" && firstChild?.type !== "string"
    )!;
    return [
      insertion(first.startIndex, helper(tag, log)),
      ...probes.map(({ node: { startIndex }, id }) => {
        const indent = indentBefore(text, startIndex);
        return insertion(startIndex, `_lex_probe${tag}(${id})${indent === undefined ? "; " : `\n${indent}`}`);
      }),
    ];
  },
};
