import { insertion } from "../../../text/spans.ts";
import type { Trace, Tracer } from "../../tracer.ts";

/** The files of a package share their names, so each has its own `name`. */
const support = ({ log, unitCount, callsItself }: Trace, name: string): string => `
var ${name}Fails lexsync.Map

func ${name}(unit int) {
	fails, known := ${name}Fails.Load(unit)
	if !known {
		stack := string(lexdebug.Stack())
		if ${callsItself} && (lexstrings.Contains(stack, ".init()") || lexstrings.Contains(stack, ".init.")) {
			return
		}
		log, err := lexos.OpenFile(${JSON.stringify(log)}, lexos.O_APPEND|lexos.O_WRONLY, 0)
		all := true
		if err == nil {
			lexfmt.Fprintf(log, "reached %d\\n", unit)
			log.Close()
			lines, _ := lexos.ReadFile(log.Name())
			for each := 0; each < ${unitCount}; each++ {
				all = all && lexstrings.Contains(string(lines), lexfmt.Sprintf("reached %d\\n", each))
			}
		}
		fails = all
		${name}Fails.Store(unit, fails)
	}
	if fails.(bool) {
		panic("lex_broken_target")
	}
}
`;

const IMPORTS =
  `; import (lexdebug "runtime/debug"; lexfmt "fmt"; lexos "os"; lexstrings "strings"; lexsync "sync")`;

export const goTracer: Tracer = {
  seesLoading: () => true,
  edits({ text, items }, trace) {
    const name = `lexReach${trace.units[0]!.id}`;
    // `go test` gives this flag to the process that runs the tests, and a program never has it.
    const isTest = 'lexstrings.Contains(lexstrings.Join(lexos.Args, " "), "-test.paniconexit0")';
    const call = (id: number): string =>
      trace.mayExit ? `if ${isTest} { defer ${name}(${id}) } else { ${name}(${id}) }` : `${name}(${id})`;
    const clause = items.findLast(({ kind }) => kind === "header");
    return [
      insertion(clause?.code.end ?? 0, IMPORTS),
      ...trace.units.flatMap(({ id, functions }) =>
        functions.length > 0
          ? functions.map(({ body }) => insertion(body!.start, ` ${call(id)};`))
          : [insertion(text.length, `\nfunc init() { ${name}(${id}) }\n`)]
      ),
      insertion(text.length, support(trace, name)),
    ];
  },
};
