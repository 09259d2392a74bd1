/** A model that asks for one tool call, and answers "done" when it has seen the result. */
export interface Plan {
  /** The call to make, given the request; undefined for a reply in words. */
  next(body: string): { name: string; namespace?: string; args: unknown } | undefined;
}

type Call = ReturnType<Plan["next"]>;

const typed = (events: ({ type: string } & Record<string, unknown>)[]) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const untyped = (events: unknown[]) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

function messages(call: Call): string {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const block = call
    ? { type: "tool_use", id: "toolu_1", name: call.name, input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.args) }
    : { type: "text_delta", text: "done" };
  return typed([
    {
      type: "message_start",
      message: {
        id: crypto.randomUUID(),
        type: "message",
        role: "assistant",
        model: "m",
        content: [],
        usage,
      },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function responses(call: Call): string {
  const item = call
    ? {
      type: "function_call",
      call_id: "call_1",
      name: call.name,
      namespace: call.namespace,
      arguments: JSON.stringify(call.args),
    }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] };
  const response = { id: crypto.randomUUID(), usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
  return typed([
    { type: "response.created", response },
    { type: "response.output_item.done", item },
    { type: "response.completed", response },
  ]);
}

function completions(call: Call): string {
  const delta = call
    ? {
      tool_calls: [{
        index: 0,
        id: "call_1",
        type: "function",
        function: { name: call.name, arguments: JSON.stringify(call.args) },
      }],
    }
    : { content: "done" };
  const chunk = (choice: object) => ({
    id: "1",
    object: "chat.completion.chunk",
    model: "m",
    choices: [{ index: 0, ...choice }],
  });
  return untyped([
    chunk({ delta: { role: "assistant", ...delta } }),
    chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }),
  ]) + "data: [DONE]\n\n";
}

function generateContent(call: Call): string {
  const part = call ? { functionCall: { name: call.name, args: call.args } } : { text: "done" };
  return untyped([{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }]);
}

const ROUTES: [suffix: string, stream: (call: Call) => string][] = [
  ["/v1/messages", messages],
  ["/v1/responses", responses],
  ["/v1/chat/completions", completions],
  [":streamGenerateContent", generateContent],
];

/** Stands in for the hosts' clouds on a loopback port, and keeps every request that it gets. */
export class CloudMock implements AsyncDisposable {
  readonly bodies: string[] = [];
  readonly #server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const stream = ROUTES.find(([suffix]) => new URL(request.url).pathname.endsWith(suffix))?.[1];
    if (!stream || request.method !== "POST") return Response.json({ error: "not found" }, { status: 404 });
    const body = await request.text();
    this.bodies.push(body);
    return new Response(stream(this.plan.next(body)), { headers: { "content-type": "text/event-stream" } });
  });

  constructor(private readonly plan: Plan) {}

  get url(): string {
    return `http://127.0.0.1:${this.#server.addr.port}`;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#server.shutdown();
  }
}
