import { parseJson } from "../../src/core/json.ts";
import type { Message } from "../../src/model/model.ts";

interface Streamed {
  message?: { content?: string; thinking?: string };
}

const textOf = (stream: string): string =>
  stream.split("\n").map((line) => {
    const { thinking = "", content = "" } = (parseJson(line) as Streamed | undefined)?.message ?? {};
    return thinking + content;
  }).join("");

function pastCommonStart(text: string, other: string): string {
  let at = 0;
  while (at < text.length && text[at] === other[at]) at++;
  return text.slice(at);
}

/**
 * Passes requests on to Ollama, and keeps the text of each chat. Ollama reports no counts for a reply that is cut
 * short, as the last one of a capped trial is.
 */
export class Tap implements AsyncDisposable {
  #chats: { prompt: string; stream: string }[] = [];
  readonly #stop = new AbortController();
  readonly #server: Deno.HttpServer<Deno.NetAddr>;

  constructor(private readonly target: string) {
    const options = { hostname: "127.0.0.1", port: 0, signal: this.#stop.signal, onListen() {} };
    const onError = (): Response => new Response(null, { status: 502 });
    this.#server = Deno.serve({ ...options, onError }, (request) => this.#pass(request));
  }

  get url(): string {
    return `http://127.0.0.1:${this.#server.addr.port}`;
  }

  async #pass(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    const body = await request.text() || undefined;
    const { messages = [] } = (parseJson(body ?? "") ?? {}) as { messages?: Message[] };
    const chat = { prompt: messages.map(({ content }) => content).join("\n"), stream: "" };
    // A request to render a prompt, as lex makes to learn the model's template, costs the model nothing.
    if (pathname === "/api/chat" && !body?.includes('"_debug_render_only":true')) this.#chats.push(chat);
    const { method, signal } = request;
    const response = await fetch(new URL(pathname, this.target), { method, body, signal });
    const decoder = new TextDecoder();
    const noting = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, controller) {
        chat.stream += decoder.decode(bytes, { stream: true });
        controller.enqueue(bytes);
      },
    });
    return new Response(response.body?.pipeThrough(noting), response);
  }

  /** Since this was last called: all that the model was sent, all that it wrote, and what no cache spared it. */
  take(): [read: string, written: string, uncached: string] {
    const chats = this.#chats.splice(0).map(({ prompt, stream }) => ({ prompt, reply: textOf(stream) }));
    const cached = ["", ...chats.map(({ prompt, reply }) => `${prompt}\n${reply}`)];
    return [
      chats.map(({ prompt }) => prompt).join("\n"),
      chats.map(({ reply }) => reply).join("\n"),
      chats.map(({ prompt }, index) => pastCommonStart(prompt, cached[index]!)).join("\n"),
    ];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await this.#server.finished;
  }
}
