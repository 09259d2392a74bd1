import { type Edit, insertion, slice } from "../../../text/spans.ts";
import { headOf, type Item, type Parsed } from "../../item.ts";
import { PRINTED_MARK, type Trace, type Tracer } from "../../tracer.ts";

/** A hoisted function, since in a circle of imports a file's functions can be called before its first line runs. */
const support = ({ log, unitCount, path, units, scripts, onlyWatches, callsItself }: Trace): string => `
function lexTracer() {
  if (lexTracer.made) return lexTracer.made;
  const host = globalThis.process;
  const entry = "/" + (host?.argv?.[1] ?? "-c").replace(/\\\\/g, "/").replace(/\\.\\w+$/, "");
  const script = ${JSON.stringify(scripts)}.some((end) => entry.endsWith("/" + end));
  const testing = script || entry.includes("/node_modules/");
  const reached = new Set();
  let [waiting, fails, depth, pending] = [testing ? new Set() : undefined, false, 0, 0];
  const note = (line) => {
    try {
      const fs = host.getBuiltinModule?.("fs") ?? require("fs");
      fs.appendFileSync(${JSON.stringify(log)}, line + "\\n");
      return fs.readFileSync(${JSON.stringify(log)}, "utf8").split("\\n");
    } catch {
      console.error(${JSON.stringify(PRINTED_MARK)}.concat(line));
      return globalThis.lexTrace = [...globalThis.lexTrace ?? [], line];
    }
  };
  const reach = (unit) => {
    if (waiting) return void waiting.add(unit);
    if (!reached.has(unit)) {
      reached.add(unit);
      const lines = note("reached " + unit);
      fails = Array.from(Array(${unitCount}).keys()).every((each) => lines.includes("reached " + each));
    }
    if (fails && !(script && ${onlyWatches})) throw new Error("lex_broken_target");
  };
  const call = (unit, body) => {
    if (!testing) return reach(unit), body();
    let result;
    depth++;
    try {
      result = body();
    } finally {
      depth--;
      if (!(result instanceof Promise)) reach(unit);
    }
    if (!(result instanceof Promise)) return result;
    pending++;
    return Object.assign(result.finally(() => (pending--, reach(unit))), { ...result });
  };
  const loaded = () => {
    const early = waiting;
    waiting = undefined;
    if (early) note("closed"), ${callsItself} || early.forEach((unit) => reach(unit));
  };
  lexTracer.made = { call, reach, loaded };
  note(${JSON.stringify(`seen ${path}`)});
  if (testing) {
    note("opened");
    host.on("exit", (code) => code || (depth > 0 ? note("opened") : pending > 0 && note("pending")));
  }
  ${
  JSON.stringify(units.filter(({ functions }) => functions.length === 0).map(({ id }) => id))
}.forEach((unit) => reach(unit));
  return lexTracer.made;
}
`;

function traced(file: Parsed, item: Item, id: number): Edit[] {
  const body = item.body!;
  // Neither can move into an inner function.
  if (item.name === "constructor" || (!body.isExpression && /\byield\b/.test(slice(file.text, body)))) {
    return [insertion(body.start, ` lexTracer().reach(${id});`)];
  }
  const call = `lexTracer().call(${id}, ${/\basync\b/.test(headOf(file, item)) ? "async " : ""}() => `;
  const [open, close] = body.isExpression ? [`${call}(`, "))"] : [` return ${call}{`, "\n}); "];
  return body.start === body.end
    ? [insertion(body.start, open + close)]
    : [insertion(body.start, open), insertion(body.end, close)];
}

export const javascriptTracer: Tracer = {
  // A file of types is never loaded.
  seesLoading: ({ items, text }) =>
    items.some((item) =>
      !["comment", "import", "header"].includes(item.kind) && item.variant !== "type" &&
      !/^(?:export )?declare |^export (?:type\b|\{\})/.test(slice(text, item.code))
    ),
  watches: true,
  edits(file, trace) {
    const { text, items } = file;
    const first = items.find(({ kind }) => kind !== "header" && kind !== "comment");
    return [
      insertion(
        /^#!.*\n/.exec(text)?.[0].length ?? 0,
        "// @ts-nocheck\n/* eslint-disable */\n// deno-lint-ignore-file\n",
      ),
      insertion(first?.start ?? text.length, "\n;lexTracer();\n"),
      ...trace.units.flatMap(({ id, functions }) => functions.flatMap((item) => traced(file, item, id))),
      insertion(text.length, `\n;lexTracer().loaded();\n${support(trace)}`),
    ];
  },
};
