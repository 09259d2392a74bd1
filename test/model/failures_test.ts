import assert from "node:assert/strict";
import { type Occasion, reportedError } from "../../src/model/servers/failures.ts";

const answering = (httpStatus: number, more = {}): Occasion => ({
  httpStatus,
  body: { model: "m", ...more },
});
const withTools = (httpStatus: number) => answering(httpStatus, { tools: [{}] });
const MID_REPLY = { midReply: true };

/** What Ollama's parsers say of a bad tool call. */
const BAD_CALLS = [
  "tool 'grep' not found",
  'undeclared Glimmer function "grep"',
  "failed to parse Laguna JSON tool call: unexpected end of JSON input",
  'llama-server returned invalid tool call arguments for "read_file": unexpected end of JSON input',
  "XML syntax error on line 3: element <parameter> closed by </function>",
  'required argument "path" is missing for tool "read_file"',
  "EOF",
];

const cases: [want: string | undefined, error: unknown, occasion: Occasion][] = [
  ...BAD_CALLS.flatMap((text) => [MID_REPLY, withTools(500)].map((when) => ["bad_reply", text, when])),
  [
    "bad_reply",
    "error parsing tool call: raw='check the context length', err=invalid character",
    answering(500),
  ],
  ["bad_reply", "an error was encountered while running the model: CUDA error: out of memory", MID_REPLY],
  ["reply_loop", "prediction aborted, token repeat limit reached", MID_REPLY],
  ["server_busy", "server busy, please try again.  maximum pending requests exceeded", withTools(503)],
  ["server_busy", { code: 503, message: "Loading model", type: "unavailable_error" }, answering(503)],
  ["context_overflow", "the input length exceeds the context length", withTools(400)],
  ["context_overflow", { type: "exceed_context_size_error", n_ctx: 512 }, answering(400)],
  ["context_overflow", { message: "Context size has been exceeded." }, MID_REPLY],
  ["context_overflow", { message: "This model's maximum context length is 4096 tokens." }, answering(400)],
  ["model_unloadable", "llama-server process has terminated: exit status 1", withTools(500)],
  ["model_unloadable", "llama runner process has terminated: signal: killed", answering(500)],
  ["model_unloadable", "model requires 21.0 GiB but only 11.8 GiB are available", answering(500)],
  [
    "model_unloadable",
    "llama-server reported out-of-memory during startup: cudaMalloc failed",
    answering(500),
  ],
  ["model_unloadable", { message: "unspecific error: upstream command exited prematurely" }, answering(500)],
  ["model_missing", "model 'm' not found", withTools(404)],
  ["model_missing", { message: "no router for requested model" }, answering(404)],
  ["tools_refused", { message: '"auto" tool choice requires --enable-auto-tool-choice' }, withTools(400)],
  ["tools_refused", { message: "tools param requires --jinja flag" }, withTools(500)],
  ["tools_refused", "registry.ollama.ai/library/m:latest does not support tools", withTools(400)],
  ["tools_refused", "words that no server has used yet", withTools(422)],
  ["thinking_refused", { message: '"m" does not support thinking' }, withTools(400)],
  [undefined, "words that no server has used yet", answering(400)],
  [undefined, "words that no server has used yet", answering(500)],
  [undefined, "unauthorized: invalid or missing API key", withTools(401)],
  [undefined, "pull model manifest: EOF", {}],
];

Deno.test("reportedError() sorts a server's errors by their remedy", () => {
  for (const [want, error, occasion] of cases) {
    const { code } = reportedError({ api: "ollama", url: "http://127.0.0.1:1" }, error, occasion);
    assert.equal(code, want, JSON.stringify([error, occasion]));
  }
});
