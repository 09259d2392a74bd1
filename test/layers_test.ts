import assert from "node:assert/strict";
import { posix } from "node:path";

/** Top first. A folder may import from its own row and from those below. */
const LAYERS = [
  ["main.ts", "worker.ts"],
  ["cli", "mcp", "chat"],
  ["pipeline", "agent", "setup"],
  ["run"],
  ["packet", "edit"],
  ["model", "workspace", "candidate", "store"],
  ["core"],
];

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
  [...text.matchAll(/(?:\bfrom |\bimport\()\s*"([^"]+)"/g)].map((match) => match[1]);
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

Deno.test("imports run downward only", () => {
  const row = (file: string) => LAYERS.findIndex((names) => names.includes(folderOf(file)));
  assert.ok(imports.length > 100);
  assert.deepEqual([...sources.keys()].filter((file) => row(file) < 0), []);
  assert.deepEqual(imports.filter(([from, to]) => row(to) < row(from)), []);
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
  assert.deepEqual(starters.map(([file]) => file).sort(), ["core/process.ts", "setup/doctor/probe_task.ts"]);
});
