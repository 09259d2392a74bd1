// Times recall over a large store, without the embedding call: deno run -A bench/recall.ts [MESSAGES] [DIMENSIONS]
import { loadavg } from "node:os";
import { recall } from "../src/agent/memory/recall.ts";
import { write } from "../src/cli/output.ts";
import { Store } from "../src/store/store.ts";
import { cosine } from "../src/store/vectors.ts";
import { median } from "./median.ts";

const [MESSAGES = 50_000, DIMENSIONS = 768] = Deno.args.map(Number);
const [PER_CHAT, TOPICS, FACTS, QUERIES, TOP] = [500, 200, 1000, 20, 6];
const LIMIT_MS = 200;
const MODEL = "synthetic";

let seed = 1;
const random = (): number => (seed = seed * 48271 % 2147483647) / 2147483647;
const noise = (): number[] => Array.from({ length: DIMENSIONS }, () => random() + random() + random() - 1.5);
const near = (centre: ArrayLike<number>, spread: number): number[] =>
  noise().map((value, index) => centre[index]! + value * spread);

/** Fills the store with messages whose vectors gather around topics, and returns the vectors by entry. */
function fill(store: Store): Map<number, Float32Array> {
  const topics = Array.from({ length: TOPICS }, noise);
  const vectors = new Map<number, Float32Array>();
  for (let first = 0; first < MESSAGES; first += PER_CHAT) {
    const entries = Array.from({ length: Math.min(PER_CHAT, MESSAGES - first) }, (_, index) => ({
      message: {
        role: "user" as const,
        content: `Message ${first + index}: ${"about the parser, ".repeat(15)}`,
      },
    }));
    store.chats.append(`chat-${first}`, { title: "Benchmark", state: {}, entries });
    const embedded = store.embeddings.missing(MODEL, entries.length)
      .map(({ entry }) => ({ entry, vector: near(topics[entry % TOPICS]!, 0.5 + random()) }));
    store.embeddings.add(MODEL, embedded);
    for (const { entry, vector } of embedded) vectors.set(entry, Float32Array.from(vector));
  }
  for (let fact = 0; fact < FACTS; fact++) store.facts.save(`The parser of module ${fact} has its own tests`);
  return vectors;
}

async function measure(data: string): Promise<boolean> {
  let vectors: Map<number, Float32Array>;
  {
    using store = await Store.open({ data }, "/repository");
    vectors = fill(store);
  }
  const times: number[] = [];
  let agreed = 0;
  for (let query = 0; query < QUERIES; query++) {
    const vector = near(vectors.get(1 + Math.floor(random() * MESSAGES))!, 0.7);
    // A new connection each time, so that SQLite's own cache is cold.
    using store = await Store.open({ data }, "/repository");
    const startedAt = performance.now();
    recall(store, {
      text: "How is the parser tested?",
      chat: "new",
      embedding: { model: MODEL, vector },
      maxTokens: 600,
    });
    times.push(performance.now() - startedAt);

    const found = store.embeddings.nearest(MODEL, vector, "new").slice(0, TOP).map(({ entry }) => entry);
    const exact = [...vectors].map(([entry, stored]) => ({ entry, similarity: cosine(vector, stored) }))
      .sort((a, b) => b.similarity - a.similarity).slice(0, TOP);
    agreed += exact.filter(({ entry }) => found.includes(entry)).length;
  }
  times.sort((a, b) => a - b);
  const slowest = times.at(-1)!;
  write(
    Deno.stdout,
    `${vectors.size} messages of ${DIMENSIONS} dimensions and ${FACTS} facts, ${QUERIES} queries\n` +
      `median ${median(times).toFixed(0)} ms, slowest ${slowest.toFixed(0)} ms (limit ${LIMIT_MS} ms)\n` +
      `${agreed} of ${QUERIES * TOP} results are in the top ${TOP} of an exact search\n` +
      `load average ${loadavg()[0]!.toFixed(1)} on ${navigator.hardwareConcurrency} cores\n`,
  );
  return slowest < LIMIT_MS;
}

const folder = await Deno.makeTempDir({ prefix: "lex-recall-" });
try {
  Deno.exitCode = await measure(folder) ? 0 : 1;
} finally {
  await Deno.remove(folder, { recursive: true });
}
