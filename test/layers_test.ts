import assert from "node:assert/strict";
import { posix } from "node:path";

/** What each folder may import, besides `core`. */
const ALLOWED = {
  "main.ts": "cli setup tasks candidate",
  "worker.ts": "tasks setup agent attempt context run",
  cli: "mcp chat setup tasks agent run packet candidate model machine",
  mcp: "setup tasks agent run packet text candidate workspace",
  chat: "tasks agent run packet text store model workspace",
  setup: "tasks verify run syntax packet candidate model machine workspace",
  tasks: "attempt context run verify edit syntax packet text model workspace",
  agent: "run verify edit syntax packet text candidate store model workspace",
  attempt: "context run verify edit syntax packet text model workspace",
  context: "verify syntax packet text model workspace",
  run: "context verify edit syntax packet text candidate model workspace",
  verify: "syntax packet text candidate workspace",
  edit: "syntax packet text",
  syntax: "packet text",
  packet: "text",
  text: "workspace",
  candidate: "workspace",
  store: "model",
  model: "machine workspace",
  workspace: "",
  machine: "",
  core: "",
};

/** Each stand-in library stays behind one folder or module. */
const LIBRARIES = {
  "@commander-js/extra-typings": /^cli\//,
  "@clack/prompts": /^cli\/[^/]+$/,
  yaml: /^core\/yaml\.ts$/,
};

const SOURCE = new URL("../src/", import.meta.url);
const sources = new Map<string, string>();
(function walk(folder: string) {
  for (const { name, isDirectory } of Deno.readDirSync(new URL(folder, SOURCE))) {
    if (isDirectory) walk(`${folder}${name}/`);
    else sources.set(folder + name, Deno.readTextFileSync(new URL(folder + name, SOURCE)));
  }
})("");

const specifiersIn = (text: string) =>
  [...text.matchAll(/\b(?:from |import[ (])\s*"([^"]+)"/g)].map((match) => match[1]);
const imports = [...sources].flatMap(([file, text]) =>
  specifiersIn(text).map((specifier) => [file, posix.join(posix.dirname(file), specifier)]).filter(([, to]) =>
    sources.has(to)
  )
);
const folderOf = (file: string) => file.split("/")[0];

function findCircle(edges: string[][]): string[] | undefined {
  const next = Map.groupBy(edges.filter(([from, to]) => from !== to), ([from]) => from);
  const cleared = new Set<string>();
  const visit = (node: string, trail: string[]): string[] | undefined => {
    if (trail.includes(node)) return [...trail.slice(trail.indexOf(node)), node];
    if (cleared.has(node)) return;
    for (const [, to] of next.get(node) ?? []) {
      const circle = visit(to, [...trail, node]);
      if (circle) return circle;
    }
    cleared.add(node);
  };
  return [...next.keys()].map((node) => visit(node, [])).find(Boolean);
}

Deno.test("each folder imports only what the table allows", () => {
  assert.ok(imports.length > 100);
  assert.deepEqual(specifiersIn(`import "./a.ts"; import("./b.ts")`), ["./a.ts", "./b.ts"]);
  assert.deepEqual([...new Set([...sources.keys()].map(folderOf))].sort(), Object.keys(ALLOWED).sort());
  const allowed = (file: string) => [folderOf(file), "core", ...ALLOWED[folderOf(file)].split(" ")];
  assert.deepEqual(imports.filter(([from, to]) => !allowed(from).includes(folderOf(to))), []);
});

Deno.test("no import runs in a circle, between files or between folders", () => {
  assert.deepEqual(findCircle([["a", "b"], ["b", "a"]]), ["a", "b", "a"]);
  assert.equal(findCircle(imports), undefined);
  assert.equal(findCircle(imports.map((edge) => edge.map(folderOf))), undefined);
});

Deno.test("each stand-in library stays in its place", () => {
  const strays = [...sources].flatMap(([file, text]) =>
    specifiersIn(text).filter((name) => LIBRARIES[name]?.test(file) === false).map((name) =>
      `${name} in ${file}`
    )
  );
  assert.deepEqual(strays, []);
});

Deno.test("only the process runner starts programs, and doctor's probe, to be refused", () => {
  const starters = [...sources].filter(([, text]) => /new Deno\.Command|node:child_process/.test(text));
  assert.deepEqual(starters.map(([file]) => file).sort(), [
    "core/process.ts",
    "setup/doctor/probe.worker.ts",
  ]);
});

Deno.test("no name is exported twice, so each has one meaning", () => {
  const declaration = /^export (?:abstract |async )?(?:class|interface|type|function\*?|const) (\w+)/gm;
  const exported = [...sources].flatMap(([file, text]) =>
    [...new Set([...text.matchAll(declaration)].map((match) => match[1]))].map((name) => ({ name, file }))
  );
  assert.ok(exported.length > 100);
  const twice = [...Map.groupBy(exported, ({ name }) => name).values()].filter((places) => places.length > 1);
  assert.deepEqual(twice, []);
});

Deno.test("only run/ changes a record", () => {
  const write = /\brecord(?:\.\w+)+(?: (?:[-+]|\?\?)?= |\+\+|\.push\()|Object\.assign\([\w.]*\brecord\b/;
  const writers = [...sources].filter(([, text]) => write.test(text)).map(([file]) => file);
  assert.deepEqual([...new Set(writers.map(folderOf))], ["run"], writers.join());
});

Deno.test("only model/servers/ asks which kind a server is", () => {
  const asks = /\.api\b|\{[^{}]*\bapi\b[^{}:]*\} ?[=:]|\bapi [!=]==/;
  const askers = [...sources].filter(([, text]) => asks.test(text)).map(([file]) => posix.dirname(file));
  assert.deepEqual([...new Set(askers)], ["model/servers"]);
});

Deno.test("only syntax/languages/ tells one language from another", () => {
  const byName =
    /\bfamily\b(?!:)|\b(fence|grammar|endings|conventions) [!=]== "\w|\(\w[\w.]*\.(fence|grammar)\) \{|languages\/(?!registry)\w+\.ts/;
  const byEnding = /endsWith\("\.\w+"\)|extname\(|\/\\\.[\w(|)?]+\$\//;
  const namesLanguage = (file: string, text: string) =>
    byName.test(text) || (/^(syntax|edit|context)\//.test(file) && byEnding.test(text));
  for (
    const code of [
      'family === "go"',
      "FAILURES[outline.family]",
      'fence !== "tsx"',
      'path.endsWith(".rs")',
      "/\\.ya?ml$/.test(path)",
    ]
  ) {
    assert.ok(namesLanguage("edit/a.ts", code), code);
  }
  const strays = [...sources].filter(([file, text]) =>
    !file.startsWith("syntax/languages/") && namesLanguage(file, text.replace(/^\s*(\/[/*]|\*).*/gm, ""))
  );
  assert.deepEqual(strays.map(([file]) => file), []);
});

Deno.test("only packet/intent.ts matches a pattern against the goal", () => {
  const matching = /\.(test|exec)\([\w.]*\bgoal\b|\bgoal(\.\w+\([^()]*\))*\.(match|matchAll|search)\(/;
  assert.match("/add/.test(packet.goal)", matching);
  const readers = [...sources].filter(([, text]) => matching.test(text)).map(([file]) => file);
  assert.deepEqual(readers, ["packet/intent.ts"]);
});
