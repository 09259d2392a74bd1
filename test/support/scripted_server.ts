/** One answer to a chat request. A string is a whole reply. */
export type ScriptedReply = string | {
  content?: string;
  thinking?: string;
  toolCalls?: { name: string; arguments: unknown }[];
  /** `length`: the token limit. `none`: no closing record. `stall`: silence until the client leaves. */
  end?: "stop" | "length" | "none" | "stall";
  /** Sent inside the stream after the content, or with `status` in place of it. */
  error?: string;
  status?: number;
  /** Sent in place of the whole body. */
  raw?: string;
};

export interface ChatBody {
  model: string;
  messages: { role: string; content: string; [key: string]: unknown }[];
  options: Record<string, unknown>;
  [key: string]: unknown;
}

export type Script = ScriptedReply | ((request: ChatBody) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModel {
  name: string;
  size?: number;
  capabilities?: string[];
  contextTokens?: number;
  parameters?: number;
  /** Its template leaves a last assistant message open, and opens a new one with `<think/>`. */
  leavesOpen?: boolean;
  remote_host?: string;
  /** The error with which it fails to load. */
  unloadable?: string;
}

export const SCRIPTED_MODEL = "scripted:1b";

const line = (value: unknown) => new TextEncoder().encode(JSON.stringify(value) + "\n");

/** An Ollama on a loopback port that answers chat requests from a script, in order. */
export class ScriptedServer implements AsyncDisposable {
  /** The chat requests so far, without those that only load or unload a model. */
  readonly chats: ChatBody[] = [];
  readonly loads: ChatBody[] = [];
  /** How many stalled replies the client has walked away from. */
  abandoned = 0;
  models: ScriptedModel[] = [{ name: SCRIPTED_MODEL }];
  /** Answers every request once the script is used up. */
  otherwise?: Script;
  /** More endpoints, or replacements, by path. Its last part may be `*`. */
  readonly routes: Record<string, (request: Request) => Response | Promise<Response>> = {};
  readonly #stop = new AbortController();
  readonly #server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: this.#stop.signal, onListen() {} },
    (request) => this.#handle(request),
  );

  constructor(readonly script: Script[] = []) {}

  get url(): string {
    return `http://127.0.0.1:${this.#server.addr.port}`;
  }

  /** All the text of the nth chat request. */
  prompt(index = 0): string {
    return this.chats.at(index)!.messages.map((message) => message.content).join("\n");
  }

  async #handle(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    const route = this.routes[pathname] ?? this.routes[pathname.replace(/[^/]*$/, "*")];
    if (route) return await route(request);
    if (pathname === "/api/version") return Response.json({ version: "0.32.15" });
    if (pathname === "/api/ps") return Response.json({ models: [] });
    if (pathname === "/api/tags") {
      const models = this.models.map(({ name, size = 1e9, remote_host }) => ({
        name,
        model: name,
        size,
        remote_host,
      }));
      return Response.json({ models });
    }
    if (pathname !== "/api/show" && pathname !== "/api/chat") {
      return new Response("404 page not found", { status: 404 });
    }
    const body = await request.json() as ChatBody;
    const model = this.models.find(({ name }) => name === body.model || name === `${body.model}:latest`);
    if (!model) return Response.json({ error: `model '${body.model}' not found` }, { status: 404 });
    if (pathname === "/api/show") {
      return Response.json({
        capabilities: model.capabilities ?? ["completion", "tools"],
        remote_host: model.remote_host,
        template: model.leavesOpen ? "{{ .Messages }}" : undefined,
        model_info: {
          "general.architecture": "llama",
          "general.parameter_count": model.parameters,
          "llama.context_length": model.contextTokens ?? 32768,
        },
      });
    }
    if (model.unloadable) return Response.json({ error: model.unloadable }, { status: 500 });
    if (!body.messages?.length) {
      this.loads.push(body);
      return Response.json({ done: true, done_reason: body.keep_alive === 0 ? "unload" : "load" });
    }
    if (body._debug_render_only) {
      const [question, start] = body.messages;
      return Response.json({
        _debug_info: { rendered_template: `${question?.content}>${start?.content ?? "<think/>"}` },
      });
    }
    this.chats.push(body);
    const next = this.script.shift() ?? this.otherwise ??
      { status: 500, error: "the script has no more replies" };
    const reply = typeof next === "function" ? await next(body) : next;
    return this.#stream(typeof reply === "string" ? { content: reply } : reply, body);
  }

  #stream(reply: Exclude<ScriptedReply, string>, request: ChatBody): Response {
    if (reply.raw !== undefined) return new Response(reply.raw, { status: reply.status });
    if (reply.status) return Response.json({ error: reply.error }, { status: reply.status });
    const { content = "", thinking, toolCalls, end = "stop", error } = reply;
    const part = (message: object) =>
      line({ model: request.model, message: { role: "assistant", content: "", ...message }, done: false });
    return new Response(
      new ReadableStream({
        start(body) {
          if (thinking) body.enqueue(part({ thinking }));
          for (const [piece] of content.matchAll(/[^]{1,16}/gu)) body.enqueue(part({ content: piece }));
          if (toolCalls) {
            body.enqueue(
              part({
                tool_calls: toolCalls.map((call) => ({ id: `call_${crypto.randomUUID()}`, function: call })),
              }),
            );
          }
          if (end === "stall") return body.enqueue(part({}));
          if (error) body.enqueue(line({ error }));
          else if (end !== "none") {
            body.enqueue(line({
              model: request.model,
              message: { role: "assistant", content: "" },
              done: true,
              done_reason: end,
              prompt_eval_count: Math.ceil(JSON.stringify(request.messages).length / 4),
              prompt_eval_duration: 1e8,
              eval_count: Math.ceil(content.length / 4),
              eval_duration: 1e9,
            }));
          }
          body.close();
        },
        cancel: () => void this.abandoned++,
      }),
      { headers: { "content-type": "application/x-ndjson" } },
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await this.#server.finished;
  }
}

/** A reply in the format that the model is asked for. */
export const block = (path: string, code: string): string =>
  `\`\`\`python path=${path}\n${code.trimEnd()}\n\`\`\`\n`;

/** A reply of these tokens. A list is a token, another that the model weighed, and the chance of that. */
export const weighed = (...tokens: (string | [string, string, number])[]) => ({
  raw: tokens.map((each) => {
    const [token, other, chance] = typeof each === "string" ? [each, each, 1] : each;
    const logprobs = [{ token, top_logprobs: [{ token: other, logprob: Math.log(chance) }] }];
    return `${JSON.stringify({ message: { content: token }, logprobs })}\n`;
  }).join("") + '{"done": true}\n',
});
