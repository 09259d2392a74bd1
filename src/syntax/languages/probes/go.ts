import type { Node } from "web-tree-sitter";
import { type Edit, insertion } from "../../../text/spans.ts";
import { spanOf } from "../../nodes.ts";
import { type Probing, testPlace } from "../../probes.ts";
import { childrenOfType, field } from "../../shape.ts";

const helper = (tag: number, log: string): string => `
var lexState${tag} struct {
	lexsync.Mutex
	test string
	seen map[int]bool
}

func lexProbe${tag}(number int) {
	state, test := &lexState${tag}, lexos.Getenv("LEX_TEST")
	state.Lock()
	defer state.Unlock()
	if test == state.test && state.seen[number] {
		return
	}
	line := lexfmt.Sprintf("%d.${tag} %d\\n", lexos.Getpid(), number)
	if test != state.test || state.seen == nil {
		state.test, state.seen = test, map[int]bool{}
		line = lexfmt.Sprintf("%d.${tag} @%s\\n%s", lexos.Getpid(), test, line)
	}
	state.seen[number] = true
	log, _ := lexos.OpenFile(${log}, lexos.O_WRONLY|lexos.O_APPEND, 0)
	log.WriteString(line)
	log.Close()
}
`;

const importing = (root: Node, ...packages: string[]): Edit[] =>
  childrenOfType(root, "package_clause").map(({ endIndex }) =>
    insertion(endIndex, packages.map((name) => `; import lex${name} "${name}"`).join(""))
  );

/** The environment is all that every package shares. Tests that ran side by side would overwrite it. */
function markTest(test: Node, path: string): Edit[] {
  const [body, name] = [field(test, "body"), field(test, "name")?.text ?? ""];
  const t = /^\(([a-z]\w*) \*testing\.T\)$/.exec(field(test, "parameters")!.text)?.[1];
  const title = t && /^(?:Test|$)/.test(name) ? `${t}.Name()` : name.startsWith("Example") && `"${name}"`;
  if (!body || !title) return [];
  const parallel = body.descendantsOfType("expression_statement").filter(({ text }) =>
    text === `${t}.Parallel()`
  );
  return [
    insertion(body.startIndex + 1, `lexos.Setenv("LEX_TEST", ${testPlace(path, test)}+${title}); `),
    ...parallel.map((call) => ({ ...spanOf(call), text: "" })),
  ];
}

export const goProbing: Probing = {
  functions: /^(?:function_declaration|method_declaration|func_literal)$/,
  blocks: /^(?:block|statement_list|\w+_case)$/,
  statements: /^(?!(?:send|receive)_)\w+_(?:statement|declaration)$/,
  plant: (root, probes, { text, tag, log }) => [
    ...importing(root, "fmt", "os", "sync"),
    ...probes.map(({ node, id }) => insertion(node.startIndex, `lexProbe${tag}(${id}); `)),
    insertion(text.length, helper(tag, log)),
  ],
  markTests(root, path) {
    const marks = root.descendantsOfType(["function_declaration", "func_literal"])
      .flatMap((test) => markTest(test, path));
    return marks.length > 0 ? [...importing(root, "os"), ...marks] : [];
  },
};
